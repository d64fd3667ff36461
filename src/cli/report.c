#include "cli/report.h"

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

static char *describe_setup(const reckon_event *event) {
    enum { BAR = 20, MEGABYTE = 1000000 };
    if (event->total <= 0)
        return g_strdup(event->text);
    char bar[BAR + 1] = {0};
    for (int i = 0; i < BAR; i++)
        bar[i] = i < event->done * BAR / event->total ? '#' : '-';
    return g_strdup_printf("[%s] %" PRId64 " of %" PRId64 " MB, %s", bar, event->done / MEGABYTE,
                           event->total / MEGABYTE, event->text);
}

static char *describe_search(const reckon_event *event) {
    g_autofree char *usage = describe_usage(event->usage, event->seconds);
    g_autofree char *best =
        isnan(event->best_score) ? NULL : g_strdup_printf("best %.6g, ", event->best_score);
    return g_strdup_printf("%s%" PRId64 " thought%s, %s | %.200s", best ? best : "",
                           event->thoughts, text_plural(event->thoughts), usage, event->text);
}

static void log_best(Progress *progress, double score) {
    g_autofree char *before = progress->last_best;
    progress->last_best = g_strdup_printf("the best score so far is %.12g", score);
    if (g_strcmp0(before, progress->last_best) != 0)
        print_error(0, "%s", progress->last_best);
}

void report_event(const reckon_event *event, void *payload) {
    Progress *progress = payload;
    if (progress->logs_best && !terminal_is_live() && !isnan(event->best_score))
        log_best(progress, event->best_score);
    if (event->kind == RECKON_EVENT_NOTICE) {
        print_error(0, "%s", event->text);
        if (event->topic == RECKON_TOPIC_COMMAND_ERRORS)
            shown_errors = g_intern_string(event->text);
    } else if (terminal_is_live() && event->seconds >= progress->last_drawn + REDRAW_SECONDS) {
        g_autofree char *line =
            event->kind == RECKON_EVENT_SETUP ? describe_setup(event) : describe_search(event);
        terminal_status(line);
        progress->last_drawn = event->seconds;
    } else if (!terminal_is_live() && event->total > 0 &&
               g_strcmp0(progress->last_setup, event->text) != 0) {
        print_error(0, "%s (%.0f MB)", event->text, (double)event->total / 1e6);
        g_free(progress->last_setup);
        progress->last_setup = g_strdup(event->text);
    }
}

void progress_clear(Progress *progress) {
    terminal_clear_status();
    g_free(progress->last_setup);
    g_free(progress->last_best);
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
    if (result->feedback)
        terminal_print(stderr, STYLE_PLAIN, "  check: %s\n", result->feedback);
    for (guint i = 0; i < most_notes && result->notes[i]; i++)
        terminal_print(stderr, STYLE_PLAIN, "  %s\n", result->notes[i]);
}

static void print_path(const reckon_result *result) {
    bool only_the_answer =
        result->answer && result->path[0] && !result->path[1] && !strchr(result->path[0], '\n');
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

void report_result(const reckon_result *result, RunRows rows, bool is_diff) {
    if (result->status == RECKON_ERROR && !result->answer && !result->usage->prompt_tokens)
        return; // nothing happened that the error itself does not say
    // A program that reads the answer gets it byte for byte. A patch ends its own last line.
    const char *ending = result->answer && g_str_has_suffix(result->answer, "\n") ? "" : "\n";
    if (result->answer && isatty(STDOUT_FILENO))
        terminal_print(stdout, STYLE_PLAIN, "%s%s", result->answer, ending);
    else if (result->answer)
        printf("%s%s", result->answer, ending);
    fflush(stdout);
    FILE *screen = !rows.rows              ? NULL
                   : isatty(STDOUT_FILENO) ? stdout
                   : isatty(STDERR_FILENO) ? stderr
                                           : NULL;
    if (screen)
        row_table_print(screen, rows);
    print_status(result, screen ? rows.first_note : G_MAXUINT, is_diff);
    if (result->working)
        print_working(result->working);
    else if (!is_diff)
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
