// Before the search: checks the files as they are, and gives the problem what came of that.
#include "kinds/files/obstacles.h"

#include "base/pattern.h"
#include "base/text.h"
#include "search/answers.h"

#include <math.h>
#include <string.h>

// The end of what it printed.
static char *last_lines(const SubprocessResult *result) {
    enum { MOST_LINES = 12, CHARACTERS = 300 };
    g_autofree char *all = g_strjoin("\n", result->output, result->errors, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(all), "\n", -1);
    guint count = g_strv_length(lines);
    GString *shown = g_string_new(NULL);
    for (guint i = count - MIN(count, MOST_LINES); i < count; i++) {
        g_autofree char *line =
            g_utf8_substring(lines[i], 0, MIN(g_utf8_strlen(lines[i], -1), CHARACTERS));
        g_string_append_printf(shown, "\n    %s", line);
    }
    return g_string_free(shown, FALSE);
}

// Tells of what keeps the check from running, before any call is spent. Returns whether it is
// certain that no rewrite could help.
static bool cannot_run(Search *search, const Check *start, Future *future) {
    const SubprocessResult *result =
        future ? scheduler_wait_for_command(search->calls, future, NULL) : NULL;
    Obstacle obstacle = result ? obstacle_find(search->problem, start, result) : (Obstacle){0};
    g_autofree char *advice = obstacle.advice;
    if (!advice)
        return false;
    g_autofree char *output = last_lines(result);
    g_autofree char *text = g_strdup_printf(
        obstacle.is_certain ? "the check cannot run, so the model was not asked: %s.%s%s"
                            : "unless this is the bug, the check cannot run: %s.%s%s",
        advice, *output ? " It printed:" : "", output);
    if (obstacle.is_certain)
        json_array_append_new(search->report.notes, json_string(text));
    else
        scheduler_notify(search->calls, NOTICE_COMMAND_ERRORS, text);
    return obstacle.is_certain;
}

// "Fix the failing test" asks for nothing once the check passes, but "Rename area" does.
static bool asks_only_for_a_pass(const char *instruction) {
    PATTERN(word, "[\\p{L}\\p{N}_]+");
    static const char plain[] =
        "fix mend repair debug solve correct make get please it this that them the a an all any my "
        "and so to in of code bug bugs error errors failure failures failing broken problem test "
        "tests suite check build pass passes passing work works green again";
    g_autofree char *lower = g_utf8_strdown(instruction, -1);
    pattern_foreach(&word, lower, match) {
        g_autofree char *each = g_match_info_fetch(match, 0);
        if (!text_has_word(plain, each))
            return false;
    }
    return true;
}

// Checks the files as they are. A stored result can stand only for look 0. `future` may be NULL.
static Check *look_at_start(Search *search, guint look, Future **future) {
    const Problem *problem = search->problem;
    const Thought unchanged = {.answer = ""};
    gint64 started = g_get_monotonic_time();
    Check *check = look ? check_start_again(search->calls, problem, &unchanged, look)
                        : check_start(search->calls, problem, &unchanged, NULL, NULL);
    if (future)
        *future = check->running;
    g_autoptr(GError) error = NULL;
    check_wait(check, search->calls, search->task, &error);
    search_note_error(search, error);
    ((ProjectWorkspace *)problem->state)->check_seconds =
        (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    return check;
}

static char *report_without_times(const Check *check) {
    PATTERN(time_or_address,
            "\\b[\\d.]+ ?(?:[mn]?s|secs?|seconds)\\b|duration_ms:? [\\d.]+|0x[\\da-f]+");
    char *report = check_report(check);
    pattern_replace(&time_or_address, &report, "");
    return report;
}

static bool say_the_same(const Check *first, const Check *second) {
    g_autofree char *one = report_without_times(first);
    g_autofree char *other = report_without_times(second);
    return g_str_equal(one, other);
}

// Whether the two differ by no more than any two runs of this check do.
static bool still_holds(Search *search, const Check *stored, const Check *fresh) {
    if (stored->outcome != fresh->outcome || isnan(stored->score) != isnan(fresh->score) ||
        stored->evidence.tests.ran != fresh->evidence.tests.ran)
        return false;
    if (say_the_same(stored, fresh))
        return true;
    g_autoptr(Check) next = look_at_start(search, 2, NULL);
    return !search->stop && !say_the_same(fresh, next);
}

// The start is always run. Its report is part of every prompt and of every stored check's key, so
// the stored one is kept while it holds, and else nothing that was stored after it is used.
// `*future` is that of the latest run.
static Check *check_the_start(Search *search, Future **future) {
    Future *first = NULL;
    Future *second = NULL;
    g_autoptr(Check) stored = look_at_start(search, 0, &first);
    *future = first;
    if (!stored->evidence.is_stored)
        return g_steal_pointer(&stored);
    g_autoptr(Check) fresh = look_at_start(search, 1, &second);
    *future = second;
    if (!search->stop && still_holds(search, stored, fresh))
        return g_steal_pointer(&stored);
    if (!search->stop)
        future_supersede(first, second);
    return g_steal_pointer(&fresh);
}

// What it prints may hold any secret of the user's.
static void keep_only_counts(SubprocessResult *result) {
    g_autofree char *all = g_strjoin("\n", result->output, result->errors, NULL);
    TestSummary tests = test_summary_read(all);
    g_autoptr(json_t) counts =
        json_pack("{sIsI}", "ran", (json_int_t)tests.ran, "skipped", (json_int_t)tests.skipped);
    g_free(result->output);
    result->output = json_to_text(counts, 0);
    *result->errors = '\0';
}

// A test that is skipped in the copies alone checks no rewrite, though the user counts on it. So
// the check is run once with the user's variables, repository and other files, to see whether more
// tests run. That run is confined too, and only its counts are kept.
static bool skips_tests_in_copy(Search *search, const Check *start) {
    CallScheduler *calls = search->calls;
    static char *everything[] = {"/", NULL};
    const TestSummary *in_copy = &start->evidence.tests;
    if (!in_copy->skipped)
        return false;
    g_autoptr(Subprocess) command = check_subprocess(search->problem, "");
    scheduler_prepare_command(calls, command);
    if (command->confinement != CONFINEMENT_ON)
        return false; // it could then change the user's repository, or reach their services
    g_autofree char *question = command->question;
    command->question = g_strconcat(question, " as for the user", NULL);
    command->is_recheck = command->runs_as_for_user = true;
    command->readable = everything;
    command->condense = keep_only_counts;
    g_autoptr(GError) error = NULL;
    // A replay has no result if the stored run did not look.
    const SubprocessResult *result =
        scheduler_wait_for_command(calls, scheduler_command(calls, g_steal_pointer(&command)),
                                   scheduler_is_replaying(calls) ? NULL : &error);
    search_note_error(search, error);
    // The journal holds what keep_only_counts left, which is decoded here alone.
    g_autoptr(json_t) kept = result ? json_loads(result->output, 0, NULL) : NULL;
    TestSummary own = {.ran = json_count_at(kept, "ran"), json_count_at(kept, "skipped")};
    gint64 lost = MIN(own.ran - in_copy->ran, in_copy->skipped - own.skipped);
    if (lost > 0)
        json_append_printf(
            search->report.notes,
            "the check skips %" G_GINT64_FORMAT
            " test%s in its sandboxed copy alone, so no rewrite "
            "can pass. The copy lacks your variables, .git and files outside: pass a variable with "
            "--env, lend a path with --read, or leave such tests out of the check",
            lost, text_plural(lost));
    return lost > 0;
}

// The search keeps half of the time, and enough for one check.
static void keep_time_for_final(Search *search, const ProjectWorkspace *workspace) {
    enum { RUNS_FOR_A_SCORE = 6 };
    const double margin = 1.1;
    double one = margin * workspace->check_seconds;
    double wanted = isnan(workspace->start->score) ? one : RUNS_FOR_A_SCORE * one;
    double half = scheduler_seconds_left(search->calls) / 2;
    if (half >= one)
        scheduler_keep_time(search->calls, fmin(wanted, half));
}

bool files_begin_run(Search *search) {
    ProjectWorkspace *workspace = search->problem->state;
    Future *future = NULL;
    const Check *start = workspace->start = check_the_start(search, &future);
    bool is_blocked =
        !search->stop && (skips_tests_in_copy(search, start) || cannot_run(search, start, future));
    g_autofree char *report = check_report(start);
    json_object_set_new(search->problem->fields, "start", json_string(report));
    thought_mark(graph_root(search->graph), THOUGHT_KEPT, report);
    if (start->outcome == CHECK_PASSED)
        search->answers.best_scores = (Scores){start->score, NAN, .is_cost = start->score_is_cost};
    keep_time_for_final(search, workspace);
    if (!isnan(start->score))
        json_append_printf(search->report.notes, "score at the start: %.12g", start->score);
    if (search->stop || is_blocked)
        return false;
    if (start->outcome != CHECK_PASSED || !isnan(start->score) ||
        !asks_only_for_a_pass(json_text_at(search->problem->fields, "instruction")))
        return true;
    json_append_printf(
        search->report.notes,
        "the check passes already and gives no score, so there is nothing to mend. To have "
        "something changed, say what in the instruction");
    return false;
}
