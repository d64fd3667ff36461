#include "cli/report.h"

#include "base/fence.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/row_table.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1;

static const char *shown_errors; // of a command, told as it ran; interned

static char *describe_usage(const reckon_usage *usage, double seconds) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64 " call%s", usage->calls, text_plural(usage->calls));
    if (usage->cached_calls)
        g_string_append_printf(text, " and %" PRId64 " from the store", usage->cached_calls);
    g_string_append_printf(text, ", %s%" PRId64 " + %" PRId64 " tokens",
                           usage->estimated ? "about " : "", usage->prompt_tokens,
                           usage->completion_tokens);
    if (!isnan(usage->cost_usd))
        g_string_append_printf(text, ", $%.*f", usage->cost_usd < 0.01 ? 6 : 4, usage->cost_usd);
    g_string_append_printf(text, ", %.1f s", seconds);
    return g_string_free(text, FALSE);
}

static void log_best(Progress *progress, double score) {
    g_autofree char *before = progress->last_best;
    progress->last_best = g_strdup_printf("the best score so far is %.12g", score);
    if (g_strcmp0(before, progress->last_best) != 0)
        print_error(0, "%s", progress->last_best);
}

static void end_reply_line(Progress *progress) {
    if (progress->is_mid_line) {
        terminal_print(progress->screen, STYLE_PLAIN, "\n");
        fflush(progress->screen);
    }
    progress->is_mid_line = false;
}

static void show_text(Progress *progress, FILE *screen, Style style, const char *text) {
    if (screen != progress->screen)
        end_reply_line(progress);
    terminal_clear_status();
    terminal_print(screen, style, "%s", text);
    fflush(screen);
    progress->screen = screen;
    progress->is_mid_line = *text ? !g_str_has_suffix(text, "\n") : progress->is_mid_line;
}

// A plain reply goes to standard output, if that is a terminal. Working and reasoning are dimmed.
static void preview(Progress *progress, const char *delta) {
    g_autoptr(json_t) news = json_loads(delta, 0, NULL);
    const char *reasoning = json_text_at(news, "reasoning_content");
    const char *content = json_text_at(news, "content");
    if (reasoning && terminal_is_live())
        show_text(progress, stderr, STYLE_DIM, reasoning);
    if (content && !progress->reply)
        content += strspn(content, " \r\n");
    if (!content || !*content)
        return;
    if (!progress->reply) {
        end_reply_line(progress);
        progress->reply = g_string_new(NULL);
    }
    g_string_append(progress->reply, content);
    progress->is_plain_reply |= run_activity(progress->run).is_plain_reply;
    if (progress->is_plain_reply && progress->may_use_output)
        show_text(progress, stdout, STYLE_PLAIN, content);
    else if (terminal_is_live())
        show_text(progress, stderr, STYLE_DIM, content);
}

static void forget_reply(Progress *progress) {
    end_reply_line(progress);
    if (progress->reply)
        g_string_free(g_steal_pointer(&progress->reply), TRUE);
    progress->screen = NULL;
}

static void draw(Progress *progress, const reckon_event *event) {
    bool is_search = event->kind == RECKON_EVENT_SEARCH && progress->run;
    RunActivity activity = is_search ? run_activity(progress->run) : (RunActivity){0};
    if (progress->screen && (!is_search || activity.is_waiting))
        return; // the reply itself shows what is happening
    end_reply_line(progress);
    g_autofree char *line =
        is_search ? status_of_search(&progress->line, event, &activity) : status_of_setup(event);
    terminal_status(line, is_search && event->thoughts > 1 ? event->text : NULL);
    progress->last_drawn = event->seconds;
}

void report_event(const reckon_event *event, void *payload) {
    Progress *progress = payload;
    if (progress->logs_best && !terminal_is_live() && !isnan(event->best_score))
        log_best(progress, event->best_score);
    if (event->kind == RECKON_EVENT_REPLY) {
        if (!progress->hides_reply)
            preview(progress, event->text);
    } else if (event->kind == RECKON_EVENT_NOTICE) {
        end_reply_line(progress);
        if (event->topic == RECKON_TOPIC_RETRY)
            forget_reply(progress);
        print_error(0, "%s", event->text);
        if (event->topic == RECKON_TOPIC_COMMAND_ERRORS)
            shown_errors = g_intern_string(event->text);
    } else if (terminal_is_live() && event->seconds >= progress->last_drawn + REDRAW_SECONDS) {
        draw(progress, event);
    } else if (!terminal_is_live() && event->total > 0 &&
               g_strcmp0(progress->last_setup, event->text) != 0) {
        print_error(0, "%s (%.0f MB)", event->text, (double)event->total / 1e6);
        g_free(progress->last_setup);
        progress->last_setup = g_strdup(event->text);
    }
}

void progress_end(Progress *progress) {
    terminal_clear_status();
    end_reply_line(progress);
}

void progress_clear(Progress *progress) {
    progress_end(progress);
    forget_reply(progress);
    g_free(progress->last_setup);
    g_free(progress->last_best);
}

// A whole build's output would push the answer off the screen.
static bool is_log_of_a_pass(const reckon_result *result) {
    enum { MOST_LINES = 3 };
    g_auto(GStrv) lines = g_strsplit(result->feedback, "\n", MOST_LINES + 1);
    return result->status == RECKON_SOLVED && g_strv_length(lines) > MOST_LINES;
}

static void print_status(const reckon_result *result, guint most_notes, bool is_diff) {
    static const char *const stops[] = {"", " (stopped by the budget)", " (interrupted)", ""};
    if (result->status == RECKON_SOLVED)
        terminal_print(stderr, STYLE_GOOD, "solved: the answer passed an exact check");
    else if (result->status == RECKON_UNVERIFIED && is_diff)
        terminal_print(stderr, STYLE_GOOD, "improved: the change passed the check");
    else if (result->status == RECKON_UNVERIFIED)
        terminal_print(stderr, STYLE_PLAIN, "unverified: this task has no exact check");
    else if (result->status == RECKON_ERROR)
        terminal_print(stderr, STYLE_BAD, "error: the search could not finish");
    else
        terminal_print(stderr, STYLE_BAD, "unsolved: %s",
                       result->answer ? "the best answer did not pass its check"
                                      : "no answer was found");
    terminal_print(stderr, STYLE_PLAIN, "%s\n", stops[result->stop]);
    if (!isnan(result->score))
        terminal_print(stderr, STYLE_PLAIN, "  score: %.12g\n", result->score + 0.0);
    if (result->tests_run >= 0)
        terminal_print(stderr, STYLE_PLAIN, "  tests run: %" PRId64 "\n", result->tests_run);
    if (result->feedback && !is_log_of_a_pass(result))
        terminal_print(stderr, STYLE_PLAIN, "  check: %s\n", result->feedback);
    for (guint i = 0; i < most_notes && result->notes[i]; i++)
        terminal_print(stderr, STYLE_PLAIN, "  %s\n", result->notes[i]);
}

// Whether a reply is one line, or else just the answer in a code block.
static bool adds_nothing(const char *reply, const char *answer) {
    g_autofree char *code = g_strdup(reply);
    g_autofree char *bare = g_strdup(answer);
    fence_strip_all(&code);
    return !strchr(reply, '\n') || strcmp(g_strstrip(code), g_strstrip(bare)) == 0;
}

static void print_path(const reckon_result *result) {
    bool only_the_answer = result->answer && result->path[0] && !result->path[1] &&
                           adds_nothing(result->path[0], result->answer);
    for (int i = 0; result->path[i] && !only_the_answer; i++) {
        g_auto(GStrv) lines = g_strsplit(result->path[i], "\n", -1);
        g_autofree char *indented = g_strjoinv("\n     ", lines);
        terminal_print(stderr, STYLE_PLAIN, "%3d. %s\n", i + 1, indented);
    }
}

static void print_working(const char *working) {
    g_autoptr(GString) text = g_string_new("  working:\n");
    text_append_indented(text, working, "    ");
    terminal_print(stderr, STYLE_PLAIN, "%s", text->str);
}

void report_warnings(const reckon_result *result) {
    for (const char *const *warning = result->warnings; *warning; warning++)
        if (g_strcmp0(*warning, shown_errors) != 0)
            print_error(0, "%s", *warning);
}

// A program that reads the answer gets it byte for byte. A patch ends its own last line.
static void print_answer(const char *answer) {
    const char *ending = g_str_has_suffix(answer, "\n") ? "" : "\n";
    if (isatty(STDOUT_FILENO))
        terminal_print(stdout, STYLE_PLAIN, "%s%s", answer, ending);
    else
        printf("%s%s", answer, ending);
    fflush(stdout);
}

// The last piece of a reply comes only with the result.
void report_reply(const char *whole, Progress *progress) {
    const char *shown = progress->screen == stdout && progress->reply ? progress->reply->str : NULL;
    g_autofree char *trimmed = shown ? text_trimmed(shown) : NULL;
    if (whole && shown && g_str_has_prefix(whole, shown))
        show_text(progress, stdout, STYLE_PLAIN, whole + strlen(shown));
    progress_end(progress);
    bool is_shown = whole && shown && (g_str_has_prefix(whole, shown) || strstr(trimmed, whole));
    if (whole && !is_shown)
        print_answer(whole);
    else if (!whole && progress->reply && !shown && progress->is_plain_reply)
        print_answer(progress->reply->str);
}

static void report_briefly(const reckon_result *result) {
    if (result->status != RECKON_UNVERIFIED || result->stop != RECKON_STOP_DONE)
        print_status(result, G_MAXUINT, false);
    else
        for (const char *const *note = result->notes; *note; note++)
            terminal_print(stderr, STYLE_DIM, "%s\n", *note);
    if (result->working)
        print_working(result->working);
    report_warnings(result);
}

void report_result(const reckon_result *result, RunRows rows, ReportStyle style,
                   Progress *progress) {
    bool is_diff = style == REPORT_DIFF;
    bool has_shown_working = progress->screen != NULL;
    report_reply(result->answer, progress);
    if (result->status == RECKON_ERROR && !result->answer && !result->usage->prompt_tokens)
        return; // nothing happened that the error itself does not say
    if (style == REPORT_BRIEF) {
        report_briefly(result);
        return;
    }
    FILE *screen = !rows.rows              ? NULL
                   : isatty(STDOUT_FILENO) ? stdout
                   : isatty(STDERR_FILENO) ? stderr
                                           : NULL;
    if (screen)
        row_table_print(screen, rows);
    print_status(result, screen ? rows.first_note : G_MAXUINT, is_diff);
    if (result->working)
        print_working(result->working);
    else if (!is_diff && !has_shown_working)
        print_path(result);
    g_autofree char *usage = describe_usage(result->usage, result->seconds);
    terminal_print(stderr, STYLE_DIM, "run %s: %s on %s\n", result->id, result->strategy,
                   result->model);
    if (result->expanded)
        terminal_print(stderr, STYLE_DIM, "visited %" PRId64 " states and expanded %" PRId64 "; ",
                       result->visited, result->expanded);
    terminal_print(stderr, STYLE_DIM, "%s\n", usage);
    report_warnings(result);
}
