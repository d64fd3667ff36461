#include "task/check.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

Check *check_start(Run *run, const Problem *problem, const char *answer) {
    const Task *task = problem->task;
    Check *check = g_new0(Check, 1);
    check->outcome = CHECK_ABSENT;
    check->score = NAN;
    if (task->rules) {
        check->feedback = task->rules->find_fault(problem->start, answer);
        check->outcome = check->feedback ? CHECK_FAILED : CHECK_PASSED;
    }
    if (task->check.argv && check->outcome != CHECK_FAILED) {
        g_autoptr(json_t) input =
            json_pack("{sOss}", "input", problem_as_json(problem), "answer", answer);
        g_autofree char *line = json_to_text(input, JSON_ENSURE_ASCII);
        check->outcome = CHECK_UNFINISHED;
        Command *command =
            command_new(task->check.argv, task->check.folder, line, task->check_timeout);
        command->purpose = g_strjoin(" ", task->name, task->description, NULL);
        check->running = run_command(run, command);
    }
    return check;
}

static void read_output(Check *check, const char *output) {
    g_autoptr(json_t) report = json_loads(output, JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *score = json_object_get(report, "score");
    if (json_is_number(score))
        check->score = json_number_value(score);
    const char *feedback =
        score || json_object_get(report, "feedback") ? json_text_at(report, "feedback") : output;
    check->feedback = text_is_blank(feedback) ? NULL : text_trimmed(feedback);
}

static bool fail_broken(const Task *task, const CommandResult *result, GError **error) {
    enum { SHOWN_BYTES = 2000 };
    g_autofree char *command = g_strjoinv(" ", task->check.argv);
    size_t length = strlen(result->errors);
    g_autofree char *tail =
        g_strstrip(g_utf8_make_valid(result->errors + length - MIN(length, SHOWN_BYTES), -1));
    return fail(error, ERROR_CHECK, "the check `%s` %s %d; it must exit 0 to pass or 1 to fail%s%s",
                command, result->status < 0 ? "died of signal" : "exited with", ABS(result->status),
                *tail ? ":\n" : "", tail);
}

bool check_wait(Check *check, Run *run, const Task *task, GError **error) {
    if (!check->running)
        return true;
    const CommandResult *result =
        run_wait_for_command(run, g_steal_pointer(&check->running), error);
    if (!result) {
        check->feedback = g_strdup("its check did not finish");
        return false;
    }
    if (!result->timed_out && result->status != 0 && result->status != 1)
        return fail_broken(task, result, error);
    check->outcome = result->timed_out || result->status ? CHECK_FAILED : CHECK_PASSED;
    check->errors = text_is_blank(result->errors) ? NULL : text_trimmed(result->errors);
    if (result->timed_out)
        check->feedback = g_strdup_printf("the check timed out after %g s", task->check_timeout);
    else
        read_output(check, result->output);
    return true;
}

bool check_can_run(const Task *task, GError **error) {
    if (!task->check.argv)
        return true;
    const char *program = task->check.argv[0];
    g_autofree char *path = strchr(program, '/')
                                ? g_canonicalize_filename(program, task->check.folder)
                                : g_find_program_in_path(program);
    return (path && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) ||
           fail(error, ERROR_CHECK, "the check command '%s' is %s", program,
                path ? "missing or not executable" : "not on PATH; write ./NAME for a local file");
}

void check_free(Check *check) {
    if (!check)
        return;
    g_free(check->feedback);
    g_free(check->errors);
    g_free(check);
}
