// Runs a model's Python against tests, through the harness of tasks/base/python in the sandbox.
#include "base/error.h"
#include "base/json_exact.h"
#include "base/pattern.h"
#include "base/processors.h"
#include "base/text.h"
#include "check/check.h"
#include "process/run/coprocess_pool.h"
#include "process/run/interpreter.h"
#include "process/run/subprocess.h"

#include <string.h>

// `mode` is the module of tasks/base/python that runs.
static Subprocess *harness_new(const Task *task, const char *mode, const char *input) {
    static const char *const modules[] = {
        "cases",  "check",   "instrument",   "names",       "pools",        "printing",
        "probes", "program", "recorder",     "reference",   "review",       "running",
        "suite",  "wanted",  "with_doctest", "with_pytest", "with_unittest"};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "python3", "-sBc", builtin_text("base/run_python.py"), mode,
                            NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        g_autofree char *file = g_strdup_printf("base/python/%s.py", modules[i]);
        g_strv_builder_add_many(words, modules[i], builtin_text(file), NULL);
    }
    g_auto(GStrv) argv = g_strv_builder_end(words);
    Subprocess *command = subprocess_new(argv, "/", input, task->checks.timeout);
    command->jobs = task->checks.jobs ? task->checks.jobs : processor_count();
    command->confinement = CONFINEMENT_ON;
    command->is_built_in = true;
    command->program = python_interpreter();
    command->readable = task->checks.readable;
    return command;
}

static const char *prompt_of(const Problem *problem) {
    return json_text_at(problem->fields, problem->task->input.required[0]);
}

static void run(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                const char *tests) {
    static const TaskCommand harness = {.any_exit_fails = true};
    enum { TIMES_WITH_REFERENCE = 6 }; // it runs beside the answer, on some thousand inputs
    g_autoptr(json_t) job =
        json_pack("{sssssoso}", "prompt", prompt_of(problem), "answer", answer, "tests",
                  json_text_or_null(tests), "probes", json_text_or_null(check->probes));
    char *line = json_to_text(job, JSON_ENSURE_ASCII);
    Subprocess *command = harness_new(problem->task, "check", line);
    command->question = line;
    if (tests && g_str_has_prefix(tests, "{\"reference\""))
        command->timeout *= TIMES_WITH_REFERENCE;
    check->outcome = CHECK_UNFINISHED;
    check->proves_nothing = !tests;
    check->command = &harness;
    check->running = scheduler_command(calls, command);
}

static void check_tests(Check *check, CallScheduler *calls, const Problem *problem,
                        const char *answer) {
    run(check, calls, problem, answer, json_text_at(problem->fields, "tests"));
}

static void grade(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *label) {
    run(check, calls, problem, answer, label);
}

typedef struct {
    CallScheduler *calls;
    json_t *reply;
} Review;

static bool accept_review(void *payload, guint index, const char *line, GError **error) {
    Review *review = payload;
    return (review->reply = json_loads(line, 0, NULL)) ||
           fail(error, ERROR_CHECK, "it is not JSON");
}

static bool may_wait(void *payload, GError **error) {
    return scheduler_pass_time(((Review *)payload)->calls, error);
}

// One process serves all the rows of a data set, where starting one for each would take minutes.
static bool review_tests(CallScheduler *calls, const Problem *problem, const char *tests,
                         const char *title, GError **error) {
    enum { LEAST_SECONDS = 60 };
    if (!tests)
        return true;
    g_autoptr(json_t) job = json_pack("{ssss}", "prompt", prompt_of(problem), "tests", tests);
    g_autofree char *request = json_to_text(job, JSON_ENSURE_ASCII);
    g_autoptr(Subprocess) command = harness_new(problem->task, "review", NULL);
    command->purpose = g_strconcat("the process that reads ", title, NULL);
    command->timeout = MAX(command->timeout, LEAST_SECONDS);
    scheduler_prepare_command(calls, command);
    Review review = {calls};
    bool has_reply =
        coprocess_pool_run(scheduler_reviewers(calls), command,
                           &(RequestBatch){&request, 1, accept_review, may_wait, &review}, error);
    g_autoptr(json_t) reply = review.reply;
    const char *message = json_text_at(reply, "fault");
    return has_reply && (!message || fail(error, ERROR_USAGE, "%s %s", title, message));
}

static bool review(CallScheduler *calls, const Problem *problem, const char *label,
                   bool will_search, GError **error) {
    return review_tests(calls, problem, json_text_at(problem->fields, "tests"), "the tests",
                        error) &&
           review_tests(calls, problem, label, "the hidden tests", error);
}

// Rows of the well-known data sets.

// MBPP's first assertion is shown and checked.
static void add_assertions(GString *tests, json_t *row) {
    const json_t *assertions = json_object_get(row, "test_list");
    const json_t *imports = json_object_get(row, "test_imports");
    json_append_string(tests, json_object_get(row, "test_setup_code"));
    for (size_t i = 0; i < json_array_size(imports); i++)
        json_append_string(g_string_append_c(tests, '\n'), json_array_get(imports, i));
    for (size_t i = 0; i < json_array_size(assertions); i++) {
        json_append_string(g_string_append_c(tests, '\n'), json_array_get(assertions, i));
        if (!i && !json_object_get(row, "tests"))
            json_object_set_new(row, "tests", json_string(tests->str));
    }
    if (assertions && !json_object_get(row, "prompt"))
        json_object_set(row, "prompt", json_object_get(row, "text"));
}

// HumanEval's `test` is a function to call, and MBPP+'s a program that goes beyond its assertions.
static void add_program(GString *tests, const json_t *row) {
    const char *program = json_text_at(row, "test");
    const char *entry_point = json_text_at(row, "entry_point");
    if (!program || !(entry_point || tests->len || strstr(program, "assert")))
        return;
    g_string_append_printf(tests, "%s%s", tests->len ? "\n" : "", program);
    if (entry_point && strstr(program, "def check("))
        g_string_append_printf(tests, "\ncheck(%s)", entry_point);
}

// EvalPlus's own files have inputs and a solution, but no outputs. NULL for any other row.
static char *tests_by_reference(const json_t *row) {
    const char *prompt = json_text_at(row, "prompt");
    const char *solution = json_text_at(row, "canonical_solution");
    const char *entry_point = json_text_at(row, "entry_point");
    if (!prompt || !solution || !entry_point || !json_object_get(row, "plus_input"))
        return NULL;
    json_t *inputs = json_array();
    json_array_extend(inputs, json_object_get(row, "base_input"));
    json_array_extend(inputs, json_object_get(row, "plus_input"));
    g_autofree char *reference =
        g_strconcat(prompt, g_str_has_suffix(prompt, "\n") ? "" : "\n", solution, NULL);
    g_autoptr(json_t) tests = json_pack(
        "{ss ss so sO* sO*}", "reference", reference, "entry_point", entry_point, "inputs", inputs,
        "atol", json_object_get(row, "atol"), "assertion", json_object_get(row, "assertion"));
    return json_to_exact_text(tests, 0);
}

// The one that EvalPlus puts in the prompt of an MBPP problem.
static void check_shown_assertion(json_t *row) {
    PATTERN(assertion, "(?m)^assert .*");
    g_autofree char *shown = pattern_first(&assertion, json_text_at(row, "prompt"), 0);
    const char *all = json_text_at(row, "assertion");
    if (shown && all && strstr(all, shown) && !json_object_get(row, "tests"))
        json_object_set_new(row, "tests", json_string(shown));
}

static void adapt_row(json_t *row, const char *label, const char *folder) {
    g_autoptr(GString) tests = g_string_new(NULL);
    add_assertions(tests, row);
    add_program(tests, row);
    g_autofree char *fuller = tests_by_reference(row);
    if (fuller)
        check_shown_assertion(row);
    if (fuller && g_strcmp0(label, "test") != 0)
        g_string_assign(tests, fuller);
    if (tests->len && label && (!json_object_get(row, label) || g_str_equal(label, "test")))
        json_object_set_new(row, label, json_string(tests->str));
}

const TaskKind python_kind = {
    .name = "python",
    .adapt_row = adapt_row,
    .can_run = python_can_run,
    .review_input = review,
    .tune_skips = "io refine",
    .fence = "python",
    .check = check_tests,
    .proof_field = "tests",
    .runs_answers = true,
    .needs_sandbox = true,
    .takes_probes = true,
    .grade = grade,
};
