// Turns most candidates down quickly, by running only the tests that their draft fails.
#include "kinds/files/survey.h"
#include "kinds/files/test_command.h"
#include "kinds/files/workspace.h"
#include "search/answers.h"

#include <math.h>

static Future *start_screen(Search *search, const Survey *survey, const char *diff) {
    Subprocess *command = check_subprocess(search->problem, diff);
    g_autofree char *question = command->question;
    command->question = g_strconcat(question, " screened", NULL);
    command->timeout = fmin(command->timeout, repair_of(search->problem)->screen_seconds);
    if (survey->screen == SCREEN_FAILING_TESTS)
        test_command_keep_to_failing(command, search->task, &survey->failures);
    return scheduler_command(search->calls, command);
}

static char *output_of(const SubprocessResult *result) {
    return g_strstrip(g_strjoin("\n", result->output, result->errors, NULL));
}

// The failing tests serve alone only if the draft then fails one of them, as it did before.
static void choose_screen(Search *search, Survey *survey, const Check *check) {
    g_autoptr(Subprocess) command = check_subprocess(search->problem, survey->diff);
    survey->screen = SCREEN_ALL_TESTS;
    survey->progress = progress_read(search->problem, check->feedback);
    const SubprocessResult *result =
        test_command_keep_to_failing(command, search->task, &survey->failures)
            ? test_command_wait(search, scheduler_command(search->calls, g_steal_pointer(&command)))
            : NULL;
    if (!result || !result->status || result->timed_out)
        return;
    g_autofree char *output = output_of(result);
    g_auto(TestFailures) failures = test_failures_read(output);
    if (failures.names->len &&
        g_ptr_array_find_with_equal_func(survey->failures.names, failures.names->pdata[0],
                                         g_str_equal, NULL)) {
        survey->screen = SCREEN_FAILING_TESTS;
        survey->progress = progress_read(search->problem, output);
    }
}

// A wrong change often makes a loop endless. The limit is a power of two, so that a later run is
// likely to have the same, and can use the stored results.
static double first_time_limit(const ProjectWorkspace *workspace) {
    enum { LEAST_SECONDS = 2, MARGIN = 3 };
    double wanted = workspace->start->timed_out ? 0 : MARGIN * workspace->check_seconds;
    return exp2(ceil(log2(fmax(wanted, LEAST_SECONDS))));
}

static void turn_down(Thought *candidate, const char *output) {
    g_autofree char *report = check_report(&(Check){.score = NAN, .feedback = (char *)output});
    g_autofree char *line = telling_line(output); // a view of the tree shows only the start
    g_autofree char *reason = g_strconcat(line, "\n", report, NULL);
    thought_mark(candidate, THOUGHT_INVALID, reason);
}

// One that fails but gets further survives only if none passes. Where all candidates run out of
// time, it is the build that is slow, and the limit is raised.
GPtrArray *candidates_screen(Search *search, const Thought *draft, const GPtrArray *candidates,
                             GPtrArray *slow) {
    enum { GROWTH = 4, FEWEST_TO_TELL = 3 };
    const ProjectWorkspace *workspace = search->problem->state;
    Survey *survey = survey_of(search, draft);
    GPtrArray *survivors = g_ptr_array_new();
    if (!workspace->repair->screen_seconds)
        workspace->repair->screen_seconds = first_time_limit(workspace);
    if (survey->screen == SCREEN_UNTRIED && candidates->len)
        choose_screen(search, survey, draft_check(search, draft));
    g_autoptr(GPtrArray) futures = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++)
        g_ptr_array_add(futures,
                        start_screen(search, survey, ((Thought *)candidates->pdata[i])->answer));
    g_autoptr(GPtrArray) further = g_ptr_array_new();
    g_autoptr(GPtrArray) late = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        const SubprocessResult *result = test_command_wait(search, futures->pdata[i]);
        g_autofree char *output = result ? output_of(result) : NULL;
        if (!result)
            thought_mark(candidates->pdata[i], THOUGHT_PRUNED, "its check did not finish");
        else if (result->timed_out)
            g_ptr_array_add(late, candidates->pdata[i]);
        else if (!result->status)
            g_ptr_array_add(survivors, candidates->pdata[i]);
        else
            turn_down(candidates->pdata[i], output);
        if (result && !result->timed_out && result->status &&
            progress_is_further(progress_read(search->problem, output), survey->progress))
            g_ptr_array_add(further, candidates->pdata[i]);
    }
    if (!survivors->len)
        g_ptr_array_extend(survivors, further, NULL, NULL);
    if (late->len == candidates->len && late->len >= FEWEST_TO_TELL && !workspace->start->timed_out)
        workspace->repair->screen_seconds *= GROWTH;
    for (guint i = 0; i < late->len; i++) {
        thought_mark(late->pdata[i], THOUGHT_INVALID,
                     "the failing tests took far longer than before");
        g_ptr_array_add(slow, late->pdata[i]);
    }
    return survivors;
}
