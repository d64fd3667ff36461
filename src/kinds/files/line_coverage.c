// Runs the check once more with the coverage that the project's toolchain has built in, to see
// which lines the failing tests run. A script in tasks/base/watch does the work for each language,
// and prints `reckon-line SCORE NUMBER PATH` for the best lines, the best first.
#include "base/text.h"
#include "kinds/files/survey.h"
#include "kinds/files/test_command.h"
#include "kinds/files/workspace.h"

#include <string.h>

enum { MOST_LINES = 400 };

// Each returns whether the command can be measured.
typedef bool Instrument(Subprocess *command, const Search *search, const TestFailures *failures);

static bool instrument_python(Subprocess *command, const Search *search,
                              const TestFailures *failures) {
    enum { MOST_SECONDS = 20, SECONDS_FOR_A_LOOP = 2 };
    PATTERN(runner, "pytest|unittest");
    bool is_looping = draft_check(search, graph_root(search->graph))->timed_out &&
                      !test_command_matches(search->task, &runner);
    test_command_watch_python(
        command, WATCH_LINES, failures,
        (guint)CLAMP(command->timeout / 2, 1, is_looping ? SECONDS_FOR_A_LOOP : MOST_SECONDS));
    return true;
}

static bool start_has_ended(const Search *search) {
    return !draft_check(search, graph_root(search->graph))->timed_out;
}

// Outside the sandbox, the check could leave instrumented objects in a build of the user's.
static bool instrument_gcc(Subprocess *command, const Search *search,
                           const TestFailures *failures) {
    test_command_surround(
        command, (const char *[]){"sh", "-c", builtin_text("base/watch/gcc_lines.sh"), "sh", NULL},
        (const char *[]){NULL});
    return start_has_ended(search) && scheduler_confines(search->calls);
}

static bool instrument_go(Subprocess *command, const Search *search, const TestFailures *failures) {
    g_autofree char *pattern = failing_tests_pattern(failures);
    g_autofree char *failing = g_strconcat("RECKON_FAILING=", pattern, NULL);
    test_command_surround(command,
                          (const char *[]){"env", failing, "sh", "-c",
                                           builtin_text("base/watch/go_lines.sh"), "sh", NULL},
                          (const char *[]){NULL});
    return start_has_ended(search) && failures->names->len;
}

static bool instrument_node(Subprocess *command, const Search *search,
                            const TestFailures *failures) {
    test_command_surround(
        command,
        (const char *[]){"node", "-e", builtin_text("base/watch/node_lines.cjs"), "--", NULL},
        (const char *[]){NULL});
    return start_has_ended(search);
}

static const struct {
    const char *endings;  // of its files' names
    const char *programs; // that run its tests
    Instrument *instrument;
} languages[] = {
    {".py", "pytest unittest", instrument_python},
    {".c .cc .cpp .cxx .h .hpp", "ctest", instrument_gcc},
    {".go", "go", instrument_go},
    {".js .cjs .mjs", "node npm", instrument_node},
};

// That of the language whose test runner the command names, or else of the one with most code.
static Instrument *choose_instrument(const Task *task) {
    const Project *project = task->state;
    g_autoptr(GPtrArray) words = command_words(task->checks.command.argv);
    Instrument *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        size_t bytes = 0;
        for (guint j = 0; j < project->files->len; j++) {
            const char *ending = strrchr(project_file(project, j)->name, '.');
            if (ending && text_has_word(languages[i].endings, ending))
                bytes += strlen(project_file(project, j)->text);
        }
        for (guint j = 0; j < words->len && bytes; j++)
            if (text_has_word(languages[i].programs, words->pdata[j]))
                return languages[i].instrument;
        best = bytes > most ? languages[i].instrument : best;
        most = MAX(most, bytes);
    }
    return best;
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

// A full list was cut among lines of one score, and those that it kept are no likelier than those
// that it lost. So they go too.
static void read_lines(const Problem *problem, const char *output, GArray *lines) {
    guint count = 0;
    double lowest = 0;
    pattern_foreach(&covered_line, output, match) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        CoveredLine line = {changeable_file(problem, parts[3]),
                            (guint)g_ascii_strtoull(parts[2], NULL, 10) - 1,
                            g_ascii_strtod(parts[1], NULL)};
        count++;
        lowest = line.score;
        if (line.file)
            g_array_append_val(lines, line);
    }
    while (count >= MOST_LINES && lines->len &&
           g_array_index(lines, CoveredLine, lines->len - 1).score <= lowest)
        g_array_set_size(lines, lines->len - 1);
}

GArray *coverage_measure(Search *search, const Survey *survey) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(CoveredLine));
    Instrument *instrument = choose_instrument(search->task);
    g_autoptr(Subprocess) command = check_subprocess(search->problem, survey->diff);
    if (!instrument || search->stop || !instrument(command, search, &survey->failures))
        return lines;
    g_autofree char *most = g_strdup_printf("RECKON_MOST_LINES=%d", MOST_LINES);
    test_command_surround(command, (const char *[]){"env", most, NULL}, (const char *[]){NULL});
    command->condense = keep_only_coverage;
    const SubprocessResult *result =
        test_command_wait(search, scheduler_command(search->calls, g_steal_pointer(&command)));
    read_lines(search->problem, result ? result->output : "", lines);
    return lines;
}
