// Runs the check in other ways than the user wrote it: traced, to see which lines the failing tests
// run, and with those tests alone, to turn most candidates down quickly. No such run passes one.
#include "base/pattern.h"
#include "base/text.h"
#include "kinds/files/survey.h"
#include "kinds/files/workspace.h"
#include "search/answers.h"

#include <math.h>
#include <string.h>

enum { MOST_SCREENED_TESTS = 3 };

static bool has_python(const Project *project) {
    for (guint i = 0; i < project->files->len; i++)
        if (g_str_has_suffix(project_file(project, i)->name, ".py"))
            return true;
    return false;
}

static bool command_matches(const Task *task, Pattern *pattern) {
    g_autofree char *line = g_strjoinv(" ", task->checks.command.argv);
    return pattern_matches(pattern, line);
}

static char *first_joined(const GPtrArray *texts, guint most, const char *separator) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < MIN(texts->len, most); i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "", (char *)texts->pdata[i]);
    return g_string_free(joined, FALSE);
}

// Puts words before the command's own, and others after them. Both lists end in NULL.
static void surround(Subprocess *command, const char **before, const char **after) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, before);
    g_strv_builder_addv(words, (const char **)command->argv);
    g_strv_builder_addv(words, after);
    g_strfreev(command->argv);
    command->argv = g_strv_builder_end(words);
}

// A shell line that sets PYTHONPATH must keep the watcher on it.
static void watch_python(Subprocess *command, const TestFailures *failures, guint trace_seconds) {
    PATTERN(setting, "\\bPYTHONPATH=");
    const char script[] =
        "RECKON_WATCH=$(mktemp -d) || exit 1; printf %s \"$0\" >\"$RECKON_WATCH/sitecustomize.py\"\n"
        "export RECKON_WATCH PYTHONPATH=\"$RECKON_WATCH${PYTHONPATH:+:$PYTHONPATH}\"\n"
        "export PYTEST_PLUGINS=\"sitecustomize${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}\"\n"
        "export RECKON_FAILING=\"$1\" RECKON_FAILING_FILES=\"$2\" RECKON_TRACE_SECONDS=$3\n"
        "trap 'rm -r \"$RECKON_WATCH\"' EXIT; shift 3; \"$@\"";
    g_autofree char *names = first_joined(failures->names, MOST_SCREENED_TESTS, " ");
    g_autofree char *files = first_joined(failures->files, MOST_SCREENED_TESTS, " ");
    g_autofree char *seconds = text_from_number(trace_seconds);
    if (g_str_equal(command->argv[0], "sh") && g_strv_length(command->argv) == 3)
        pattern_replace(&setting, &command->argv[2], "PYTHONPATH=\"$RECKON_WATCH\":");
    surround(command,
             (const char *[]){"sh", "-c", script, builtin_text("base/watch/lines.py"), names, files,
                              seconds, NULL},
             (const char *[]){NULL});
}

static Pattern covered_line = {.source = "(?m)^reckon-line ([\\d.]+) (\\d+) (.+)$"};

static void keep_only_coverage(SubprocessResult *result) {
    g_autofree char *all = g_strjoin("\n", result->output, result->errors, NULL);
    GString *kept = g_string_new(NULL);
    pattern_foreach(&covered_line, all, match) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_string_append_printf(kept, "%s\n", line);
    }
    g_free(result->output);
    result->output = g_string_free(kept, FALSE);
    *result->errors = '\0';
}

static const SubprocessResult *wait_for(Search *search, Future *future) {
    g_autoptr(GError) error = NULL;
    const SubprocessResult *result = scheduler_wait_for_command(search->calls, future, &error);
    search_note_error(search, error);
    return result;
}

GArray *coverage_measure(Search *search, const Survey *survey) {
    enum { MOST_SECONDS = 20, SECONDS_FOR_A_LOOP = 2 };
    PATTERN(runner, "pytest|unittest");
    const Problem *problem = search->problem;
    const Check *start = draft_check(search, graph_root(search->graph));
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(CoveredLine));
    if (!has_python(search->task->state) || search->stop)
        return lines;
    bool is_looping = start->timed_out && !command_matches(search->task, &runner);
    Subprocess *command = check_subprocess(problem, survey->diff);
    watch_python(
        command, &survey->failures,
        (guint)CLAMP(command->timeout / 2, 1, is_looping ? SECONDS_FOR_A_LOOP : MOST_SECONDS));
    command->condense = keep_only_coverage;
    const SubprocessResult *result = wait_for(search, scheduler_command(search->calls, command));
    pattern_foreach(&covered_line, result ? result->output : "", match) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        CoveredLine line = {changeable_file(problem, parts[3]),
                            (guint)g_ascii_strtoull(parts[2], NULL, 10) - 1,
                            g_ascii_strtod(parts[1], NULL)};
        if (line.file)
            g_array_append_val(lines, line);
    }
    return lines;
}

// Returns whether it knows how.
static bool keep_to_failing_tests(Subprocess *command, const Task *task,
                                  const TestFailures *failures) {
    PATTERN(go, "\\bgo test\\b");
    PATTERN(cargo, "^cargo test(?: -[\\w-]+)*(?<! --)$");
    PATTERN(ctest, "^ctest\\b");
    g_autofree char *any = first_joined(failures->names, MOST_SCREENED_TESTS, "|");
    g_autofree char *wanted = g_strdup_printf("^(%s)$", any);
    const char *none[] = {NULL};
    if (!failures->names->len)
        return false;
    if (command_matches(task, &go))
        surround(command,
                 (const char *[]){"sh", "-c", "GOFLAGS=\"$GOFLAGS -run=$0\" \"$@\"", wanted, NULL},
                 none);
    else if (command_matches(task, &cargo))
        surround(command, none, (const char *[]){failures->names->pdata[0], NULL});
    else if (command_matches(task, &ctest))
        surround(command, none, (const char *[]){"-R", wanted, NULL});
    else if (has_python(task->state))
        watch_python(command, failures, 0);
    else
        return false;
    return true;
}

static Future *start_screen(Search *search, const Survey *survey, const char *diff) {
    Subprocess *command = check_subprocess(search->problem, diff);
    g_autofree char *question = command->question;
    command->question = g_strconcat(question, " screened", NULL);
    command->timeout = fmin(command->timeout, repair_of(search->problem)->screen_seconds);
    if (survey->screen == SCREEN_FAILING_TESTS)
        keep_to_failing_tests(command, search->task, &survey->failures);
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
        keep_to_failing_tests(command, search->task, &survey->failures)
            ? wait_for(search, scheduler_command(search->calls, g_steal_pointer(&command)))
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
    thought_mark(candidate, THOUGHT_INVALID, report);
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
        const SubprocessResult *result = wait_for(search, futures->pdata[i]);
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
