#include "check/check.h"

#include "base/error.h"
#include "base/file.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/processors.h"
#include "base/text.h"
#include "process/sandbox/sandbox.h"

#include <math.h>
#include <string.h>

// The typed fields say nothing new, so a stored result is found by this, without them.
static char *question_of(const Problem *problem, const char *answer, const char *label,
                         bool is_grading) {
    g_autoptr(json_t) question =
        json_pack("{sO ss so*}", "input", problem_as_json(problem), "answer", answer, "label",
                  is_grading ? json_text_or_null(label) : NULL);
    return json_to_text(question, JSON_ENSURE_ASCII);
}

char *check_request(const Problem *problem, const char *answer, const char *label,
                    bool is_grading) {
    g_autofree char *question = question_of(problem, answer, label, is_grading);
    g_autoptr(json_t) fields = problem_typed_fields(problem);
    g_autofree char *typed = json_to_exact_text(fields, JSON_ENSURE_ASCII);
    return g_strdup_printf("%.*s,\"fields\":%s}", (int)strlen(question) - 1, question, typed);
}

gint64 evidence_tests_run(const Evidence *evidence) {
    return evidence->tests.is_found && !evidence->tests.is_lower_bound ? evidence->tests.ran : -1;
}

static Check *check_new(const Problem *problem, const char *answer) {
    Check *check = g_new(Check, 1);
    *check =
        (Check){.outcome = CHECK_ABSENT, .evidence = {problem, g_strdup(answer)}, .score = NAN};
    return check;
}

static void ask_function(Check *check, CallScheduler *calls, const Checker *checker,
                         const Problem *problem, const char *answer, const char *label) {
    bool passes = checker->passes(checker->self, problem, answer, label, check);
    secrets_mask_output(scheduler_secrets(calls), &check->feedback);
    if (check->broken)
        secrets_mask_output(scheduler_secrets(calls), &check->broken->message);
    check->outcome = check->broken ? CHECK_UNFINISHED : passes ? CHECK_PASSED : CHECK_FAILED;
    if (check->outcome == CHECK_PASSED)
        check->evidence.witnesses |= WITNESS_OWN_CHECK;
}

// Where answers are programs, a command of the user's is likely to run them.
static bool confines_commands(const Task *task) {
    return task->checks.is_sandboxed || task->kind->needs_sandbox;
}

Subprocess *task_subprocess(const Task *task, const TaskCommand *wanted, const char *input) {
    Subprocess *command = subprocess_new(wanted->argv, wanted->folder, input, task->checks.timeout);
    command->purpose = g_strjoin(" ", task->name, task->description, NULL);
    command->jobs =
        task->checks.jobs || !confines_commands(task) ? task->checks.jobs : processor_count();
    command->confinement = confines_commands(task) ? CONFINEMENT_ON : CONFINEMENT_NONE;
    command->may_read_folder = true;
    command->may_read_named_files = !task->checks.is_sandboxed;
    command->readable = task->checks.readable;
    return command;
}

static Subprocess *subprocess_for(const Problem *problem, const TaskCommand *wanted,
                                  const char *answer, const char *label) {
    const Task *task = problem->task;
    g_autofree char *line =
        check_request(problem, answer, label, wanted == &task->checks.grade_command);
    Subprocess *command = task_subprocess(task, wanted, line);
    command->question = question_of(problem, answer, label, wanted == &task->checks.grade_command);
    if (task->kind->adapt_command)
        task->kind->adapt_command(problem, answer, command);
    return command;
}

Subprocess *check_subprocess(const Problem *problem, const char *answer) {
    return subprocess_for(problem, &problem->task->checks.command, answer, NULL);
}

static void start_command(Check *check, CallScheduler *calls, const Problem *problem,
                          const TaskCommand *wanted, const char *answer, const char *label) {
    check->score_is_cost = problem->task->scoring.minimizes;
    check->outcome = CHECK_UNFINISHED;
    check->command = wanted;
    check->running = scheduler_command(calls, subprocess_for(problem, wanted, answer, label));
}

char *check_form(const Problem *problem, const Thought *answer) {
    const TaskKind *kind = problem->task->kind;
    char *message = kind->form_error ? kind->form_error(problem, answer) : NULL;
    if (message || !problem->reader.schema || thought_tool_calls(answer))
        return message;
    return schema_misfit(problem->reader.schema, answer->answer);
}

static void ask_kind(Check *check, CallScheduler *calls, const char *probes) {
    const Problem *problem = check->evidence.problem;
    check->probes = probes;
    problem->task->kind->check(check, calls, problem, check->evidence.answer);
    if (check->outcome == CHECK_PASSED)
        check->evidence.witnesses |= WITNESS_TESTS;
}

// A program's tests are a command, and get a check of their own where the user has one too. With no
// tests, only the user's check knows how to run the program.
static void start_for_kind(Check *check, CallScheduler *calls, const Problem *problem,
                           const char *answer, const char *probes) {
    if (!problem->task->kind->needs_sandbox || !task_has_users_check(problem->task)) {
        ask_kind(check, calls, probes);
    } else if (problem_has_proof(problem)) {
        check->tests = check_new(problem, answer);
        ask_kind(check->tests, calls, probes);
    }
}

// Where a function of the user's has passed the answer, the tests have the last word.
static void await_tests(Check *check) {
    if (check->outcome == CHECK_PASSED) {
        check->outcome = CHECK_UNFINISHED;
        check->running = check->tests->running;
    } else {
        g_clear_pointer(&check->tests, check_free);
    }
}

Check *check_start(CallScheduler *calls, const Problem *problem, const Thought *thought,
                   char *const *parts, const char *probes) {
    static const CheckOutcome outcomes[] = {[RULES_WRONG] = CHECK_FAILED,
                                            [RULES_NO_ERROR_FOUND] = CHECK_ABSENT,
                                            [RULES_RIGHT] = CHECK_PASSED};
    const Task *task = problem->task;
    const char *answer = thought->answer;
    RulesInput facts = problem_rules_input(problem);
    facts.parts = (const char *const *)parts;
    facts.node = thought->node;
    RulesVerdict verdict = task->rules->judge ? task->rules->judge(&facts, answer)
                                              : (RulesVerdict){RULES_NO_ERROR_FOUND, NAN};
    Check *check = check_new(problem, answer);
    check->outcome = outcomes[verdict.kind];
    check->evidence.witnesses = verdict.kind == RULES_RIGHT ? WITNESS_RULES : 0;
    check->score = verdict.score;
    check->feedback = verdict.feedback;
    check->remark = thought->remark;
    if (check->outcome != CHECK_FAILED && (task->kind->form_error || problem->reader.schema) &&
        (check->feedback = check_form(problem, thought)))
        check->outcome = CHECK_FAILED;
    if (task->kind->check && check->outcome != CHECK_FAILED)
        start_for_kind(check, calls, problem, answer, probes);
    if (task->checks.function.passes && check->outcome != CHECK_FAILED && !check->broken)
        ask_function(check, calls, &task->checks.function, problem, answer, NULL);
    if (check->broken)
        check->outcome = CHECK_UNFINISHED;
    else if (task->checks.command.argv && check->outcome != CHECK_FAILED)
        start_command(check, calls, problem, &task->checks.command, answer, NULL);
    if (check->tests && !check->running)
        await_tests(check);
    return check;
}

Check *check_start_again(CallScheduler *calls, const Problem *problem, const Thought *answer,
                         guint look) {
    Check *check = check_start(calls, problem, answer, NULL, NULL);
    if (check->running)
        future_make_recheck(check->running, look);
    return check;
}

Check *check_start_grade(CallScheduler *calls, const Problem *problem, const char *answer,
                         const char *label) {
    Check *check = check_new(problem, answer);
    const Task *task = problem->task;
    check->command = task_has_grader(task) ? &task->checks.grade_command : NULL;
    if (task->checks.grade_function.passes)
        ask_function(check, calls, &task->checks.grade_function, problem, answer, label);
    else if (task->checks.grade_command.argv)
        start_command(check, calls, problem, &task->checks.grade_command, answer, label);
    else
        task->kind->grade(check, calls, problem, answer, label);
    return check;
}

// NULL unless the text is an object with a member of a report.
static json_t *parse_report(const char *text) {
    g_autoptr(json_t) report = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    bool is_report = json_object_get(report, "score") || json_object_get(report, "feedback") ||
                     json_object_get(report, "key");
    return is_report ? g_steal_pointer(&report) : NULL;
}

static bool is_users(const Check *check, const Task *task) {
    return check->command == &task->checks.command || check->command == &task->checks.grade_command;
}

// Python writes Infinity, which is not JSON. A start that has no solution yet often scores so. Only
// the worst of the two is taken, and it becomes null in the text. Returns it, or NAN.
static double take_infinite_score(char **output, const Task *task) {
    PATTERN(infinite, "(?<=\"score\":) *(-?Infinity)(?=.*\\}\\z)");
    g_autofree char *word = pattern_first(&infinite, *output, 1);
    if (!word || !task->kind->answers_are_diffs || (*word == '-') == task->scoring.minimizes)
        return NAN;
    pattern_replace(&infinite, output, " null");
    return task->scoring.minimizes ? INFINITY : -INFINITY;
}

// The report is all of the output or its last line. Without feedback in it, the rest is that.
static void read_output(Check *check, const SubprocessResult *result, const Task *task) {
    g_autofree char *output = text_trimmed(result->output);
    double infinite = take_infinite_score(&output, task);
    char *start = output;
    g_autoptr(json_t) report = parse_report(start);
    if (!report && (start = strrchr(output, '\n')))
        report = parse_report(start);
    if (report)
        *start = '\0';
    if (report && !isnan(infinite))
        check->score = infinite;
    if (json_is_number(json_object_get(report, "score")))
        check->score = json_number_value(json_object_get(report, "score"));
    if (json_text_at(report, "key")) {
        g_free(check->key);
        check->key = g_strdup(json_text_at(report, "key"));
    }
    const json_t *tests_run = json_object_get(report, "tests_run");
    if (is_users(check, task)) {
        g_autofree char *all = g_strjoin("\n", result->output, result->errors, NULL);
        check->evidence.tests = test_summary_read(all);
    } else if (!check->proves_nothing) {
        check->evidence.tests = (TestSummary){true, (gint64)json_number_value(tests_run)};
    }
    const char *said = json_text_at(report, "feedback");
    g_autofree char *feedback = g_strjoin(
        "\n", said ? said : output, check->command->any_exit_fails ? check->errors : NULL, NULL);
    check->feedback = text_is_blank(feedback) ? NULL : text_trimmed(feedback);
}

char *check_errors_warning(const Check *check, const Task *task) {
    return g_strdup_printf(
        "the %s wrote to standard error:\n%s",
        check->command == &task->checks.grade_command ? "grade command" : "check", check->errors);
}

static bool fail_broken(const Check *check, const SubprocessResult *result, GError **error) {
    enum { SHOWN_BYTES = 2000 };
    g_autofree char *command = g_strjoinv(" ", check->command->argv);
    size_t length = strlen(result->errors);
    g_autofree char *tail =
        g_strstrip(g_utf8_make_valid(result->errors + length - MIN(length, SHOWN_BYTES), -1));
    return fail(error, ERROR_CHECK, "the check `%s` %s %d; it must exit 0 to pass or 1 to fail%s%s",
                command, result->status < 0 ? "died of signal" : "exited with", ABS(result->status),
                *tail ? ":\n" : "", tail);
}

void check_reject(Check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *said = check->feedback;
    check->outcome = CHECK_FAILED;
    check->feedback = g_strjoin("\n", reason, said, NULL);
}

void check_hold_to_start(Check *check, const Check *start) {
    if (!start || check->outcome != CHECK_PASSED)
        return;
    const TestSummary *before = &start->evidence.tests;
    const TestSummary *now = &check->evidence.tests;
    if (!isnan(start->score) && isnan(check->score))
        check_reject(check, "the check gave no score");
    else if (before->is_found && !before->may_be_left_out && !now->is_found)
        check_reject(check, "the check ended before its tests did: it printed no summary of them");
    else if (now->is_found && !now->is_lower_bound && now->ran < before->ran)
        check_reject(check,
                     "fewer tests ran than before the change: %" G_GINT64_FORMAT
                     " of %" G_GINT64_FORMAT,
                     now->ran, before->ran);
}

// A pipe loses a test runner's exit status, and some exit with 0 when they find no test. A check
// that gives a score may be counting failures.
static void weigh_pass(Check *check, const Task *task) {
    if (evidence_tests_run(&check->evidence) == 0)
        check_reject(check, "the check ran no test");
    else if (check->evidence.tests.has_failures && isnan(check->score))
        check_reject(check, "the check exited with 0, but reports that tests failed");
    else
        check->evidence.witnesses |= is_users(check, task) ? WITNESS_OWN_CHECK : WITNESS_TESTS;
}

// A report that has lost its middle would pass for plain feedback, and its score would be lost.
static bool has_cut_report(const SubprocessResult *result) {
    g_autofree char *output = text_trimmed(result->output);
    if (!g_str_has_suffix(output, "}") || !subprocess_output_is_cut(output))
        return false;
    g_autoptr(json_t) last_line = json_loads(strrchr(output, '\n'), 0, NULL);
    return !last_line && strstr(output, "\"score\"");
}

static bool wait_for_command(Check *check, CallScheduler *calls, const Task *task, GError **error) {
    const SubprocessResult *result =
        scheduler_wait_for_command(calls, g_steal_pointer(&check->running), error);
    g_clear_pointer(&check->feedback, g_free);
    if (!result) {
        check->feedback = g_strdup("its check did not finish");
        return false;
    }
    if (!result->timed_out && result->status != 0 && result->status != 1 &&
        !check->command->any_exit_fails)
        return fail_broken(check, result, error);
    check->outcome = result->timed_out || result->status ? CHECK_FAILED
                     : check->proves_nothing             ? CHECK_ABSENT
                                                         : CHECK_PASSED;
    check->evidence.is_stored = result->is_stored;
    check->timed_out = result->timed_out;
    check->changed_a_file = result->changed_a_file;
    check->errors = text_is_blank(result->errors) ? NULL : text_trimmed(result->errors);
    if (result->timed_out)
        check->feedback = g_strdup_printf("the check timed out after %g s", task->checks.timeout);
    else
        read_output(check, result, task);
    if (check->outcome == CHECK_PASSED && has_cut_report(result))
        check_reject(check,
                     "the check's report cannot be read, as its output is over the limit of %d KiB",
                     LIMIT_CHECK_OUTPUT_BYTES >> 10);
    if (check->outcome == CHECK_PASSED)
        weigh_pass(check, task);
    if (check->remark) {
        g_autofree char *said = check->feedback;
        check->feedback =
            g_strjoin("\n", said ? said : check->remark, said ? check->remark : NULL, NULL);
    }
    check->may_have_crashed =
        check->outcome == CHECK_FAILED && check->errors && text_is_blank(result->output);
    return true;
}

// Tests that fail settle it, whatever the user's check makes of the answer.
static bool wait_for_tests(Check *check, CallScheduler *calls, const Task *task, GError **error) {
    g_autoptr(Check) tests = g_steal_pointer(&check->tests);
    Future *own = check->running == tests->running ? NULL : check->running;
    check->running = NULL;
    bool is_sound = check_wait(tests, calls, task, error);
    if (is_sound && tests->outcome == CHECK_PASSED) {
        check->running = own;
        check->outcome = own ? CHECK_UNFINISHED : CHECK_PASSED;
        is_sound = !own || wait_for_command(check, calls, task, error);
        check->evidence.witnesses |= tests->evidence.witnesses;
        check->evidence.tests =
            (TestSummary){tests->evidence.tests.is_found,
                          tests->evidence.tests.ran + MAX(evidence_tests_run(&check->evidence), 0)};
        return is_sound;
    }
    check->outcome = is_sound ? CHECK_FAILED : CHECK_UNFINISHED;
    check->evidence.tests = tests->evidence.tests;
    check->timed_out = tests->timed_out;
    check->score = NAN;
    g_free(check->feedback);
    check->feedback = g_steal_pointer(&tests->feedback);
    return is_sound;
}

bool check_wait(Check *check, CallScheduler *calls, const Task *task, GError **error) {
    if (check->broken) {
        g_propagate_error(error, g_error_copy(check->broken));
        return false;
    }
    if (check->tests)
        return wait_for_tests(check, calls, task, error);
    return !check->running || wait_for_command(check, calls, task, error);
}

// The system would say only that some file does not exist.
static bool has_windows_shebang(const char *path) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    char line[256];
    return file && fgets(line, sizeof line, file) && g_str_has_prefix(line, "#!") &&
           g_str_has_suffix(line, "\r\n");
}

bool command_can_run(const TaskCommand *command, const char *what, GError **error) {
    if (!command->argv)
        return true;
    const char *program = command->argv[0];
    g_autofree char *path = strchr(program, '/') ? g_canonicalize_filename(program, command->folder)
                                                 : g_find_program_in_path(program);
    if (!path)
        return fail(error, ERROR_CHECK,
                    "the %s command '%s' is not on PATH; write ./NAME for a local file", what,
                    program);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(
            error, ERROR_CHECK,
            "the %s command '%s' is missing: there is no %s; install it, or correct its path", what,
            program, path);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return fail(error, ERROR_CHECK, "the %s command '%s' is not executable; chmod +x %s", what,
                    program, path);
    return !has_windows_shebang(path) ||
           fail(error, ERROR_CHECK, "the #! line of '%s' ends in CRLF; save it with LF line ends",
                program);
}

bool check_can_run(const Task *task, bool will_grade, bool needs_sandbox, GError **error) {
    const TaskChecks *checks = &task->checks;
    bool has_command =
        checks->command.argv || checks->grade_command.argv || checks->rules_command.argv;
    bool is_confined = task->kind->needs_sandbox || (checks->is_sandboxed && has_command);
    return command_can_run(&checks->command, "check", error) &&
           command_can_run(&checks->rules_command, "rules", error) &&
           (!will_grade || command_can_run(&checks->grade_command, "check", error)) &&
           (!task->kind->can_run || task->kind->can_run(error)) &&
           (!is_confined || !needs_sandbox || sandbox_check(error));
}

// Every check that the problem has must have passed, and one of them must be exact.
static bool is_proof(const Evidence *evidence, const Problem *problem) {
    const Task *task = problem->task;
    guint needed = (problem_has_proof(problem) ? WITNESS_TESTS : 0) |
                   (task_has_users_check(task) ? WITNESS_OWN_CHECK : 0);
    return evidence->witnesses && !evidence->passed_before &&
           (evidence->witnesses & needed) == needed && evidence_tests_run(evidence) != 0;
}

reckon_status check_status(const Check *check, const char *answer, const Problem *problem) {
    if (!check || check->running || check->outcome < CHECK_ABSENT ||
        check->evidence.problem != problem || g_strcmp0(check->evidence.answer, answer) != 0)
        return RECKON_UNSOLVED;
    const Task *task = problem->task;
    bool may_be_bettered = task->kind->answers_are_diffs && !isnan(check->score);
    return task_has_exact_check(task) && is_proof(&check->evidence, problem) && !may_be_bettered
               ? RECKON_SOLVED
               : RECKON_UNVERIFIED;
}

CheckOutcome check_rank(const Check *check) {
    return check->outcome == CHECK_ABSENT && !isnan(check->score) ? CHECK_FAILED : check->outcome;
}

int check_compare(const Check *first, const Check *second) {
    if (check_rank(first) != check_rank(second))
        return (int)check_rank(second) - (int)check_rank(first);
    return scores_compare((Scores){first->score, NAN, .is_cost = first->score_is_cost},
                          (Scores){second->score, NAN});
}

void check_free(Check *check) {
    if (!check)
        return;
    check_free(check->tests);
    g_free(check->evidence.answer);
    g_free(check->feedback);
    g_free(check->key);
    g_free(check->errors);
    json_decref(check->details);
    g_clear_error(&check->broken);
    g_free(check);
}
