#include "kinds/files/test_command.h"

#include "base/text.h"
#include "kinds/files/workspace.h"

enum { MOST_SCREENED_TESTS = 3 };

static bool has_python(const Project *project) {
    for (guint i = 0; i < project->files->len; i++)
        if (g_str_has_suffix(project_file(project, i)->name, ".py"))
            return true;
    return false;
}

bool test_command_matches(const Task *task, Pattern *pattern) {
    g_autofree char *line = g_strjoinv(" ", task->checks.command.argv);
    return pattern_matches(pattern, line);
}

static bool is_shell_line(const Subprocess *command) {
    return g_str_equal(command->argv[0], "sh") && g_strv_length(command->argv) == 3;
}

static char *first_joined(const GPtrArray *texts, guint most, const char *separator) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < MIN(texts->len, most); i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "", (char *)texts->pdata[i]);
    return g_string_free(joined, FALSE);
}

void test_command_surround(Subprocess *command, const char **before, const char **after) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, before);
    g_strv_builder_addv(words, (const char **)command->argv);
    g_strv_builder_addv(words, after);
    g_strfreev(command->argv);
    command->argv = g_strv_builder_end(words);
}

// A shell line that sets PYTHONPATH must keep the watcher on it.
void test_command_watch_python(Subprocess *command, PythonWatcher watcher,
                               const TestFailures *failures, guint seconds) {
    PATTERN(setting, "\\bPYTHONPATH=");
    const char script[] =
        "RECKON_WATCH=$(mktemp -d) || exit 1; printf %s \"$0\" >\"$RECKON_WATCH/$4.py\"\n"
        "export RECKON_WATCH PYTHONPATH=\"$RECKON_WATCH${PYTHONPATH:+:$PYTHONPATH}\"\n"
        "export PYTEST_PLUGINS=\"$4${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}\"\n"
        "export RECKON_FAILING=\"$1\" RECKON_FAILING_FILES=\"$2\" RECKON_WATCH_SECONDS=$3\n"
        "trap 'rm -r \"$RECKON_WATCH\"' EXIT; shift 4; \"$@\"";
    const char *code =
        builtin_text(watcher == WATCH_LINES ? "base/watch/lines.py" : "base/watch/trials.py");
    const char *module = watcher == WATCH_LINES ? "sitecustomize" : "reckon_trials";
    g_autofree char *names = first_joined(failures->names, MOST_SCREENED_TESTS, " ");
    g_autofree char *files = first_joined(failures->files, MOST_SCREENED_TESTS, " ");
    g_autofree char *limit = text_from_number(seconds);
    if (is_shell_line(command))
        pattern_replace(&setting, &command->argv[2], "PYTHONPATH=\"$RECKON_WATCH\":");
    test_command_surround(
        command, (const char *[]){"sh", "-c", script, code, names, files, limit, module, NULL},
        (const char *[]){NULL});
}

char *failing_tests_pattern(const TestFailures *failures) {
    g_autofree char *any = first_joined(failures->names, MOST_SCREENED_TESTS, "|");
    return g_strdup_printf("^(%s)$", any);
}

bool test_command_keep_to_failing(Subprocess *command, const Task *task,
                                  const TestFailures *failures) {
    PATTERN(go, "\\bgo test\\b");
    PATTERN(cargo, "^cargo test(?: -[\\w-]+)*(?<! --)$");
    PATTERN(ctest, "^ctest\\b");
    PATTERN(last_ctest, "\\bctest\\b[^;&|()]*+(?=\\)?\\s*$)");
    g_autofree char *wanted = failing_tests_pattern(failures);
    const char *none[] = {NULL};
    if (!failures->names->len)
        return false;
    if (test_command_matches(task, &go))
        test_command_surround(
            command,
            (const char *[]){"sh", "-c", "GOFLAGS=\"$GOFLAGS -run=$0\" \"$@\"", wanted, NULL},
            none);
    else if (test_command_matches(task, &cargo))
        test_command_surround(command, none, (const char *[]){failures->names->pdata[0], NULL});
    else if (test_command_matches(task, &ctest))
        test_command_surround(command, none, (const char *[]){"-R", wanted, NULL});
    else if (is_shell_line(command) && pattern_matches(&last_ctest, command->argv[2])) {
        pattern_replace(&last_ctest, &command->argv[2], "\\0 -R \"$0\"");
        test_command_surround(command, none, (const char *[]){wanted, NULL});
    } else if (has_python(task->state))
        test_command_watch_python(command, WATCH_LINES, failures, 0);
    else
        return false;
    return true;
}

const SubprocessResult *test_command_wait(Search *search, Future *future) {
    g_autoptr(GError) error = NULL;
    const SubprocessResult *result = scheduler_wait_for_command(search->calls, future, &error);
    search_note_error(search, error);
    return result;
}
