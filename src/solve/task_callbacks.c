// A program's own checker and rules, behind the task's interfaces.
#include "base/error.h"
#include "solve/handles.h"

static bool passes(const void *self, const char *input, const char *answer, double *score,
                   char **feedback, GError **error) {
    const reckon_task_table *checker = self;
    reckon_reply reply = {.score = *score};
    reckon_check outcome = checker->check(input, answer, &reply, checker->payload);
    if (outcome != RECKON_CHECK_PASS && outcome != RECKON_CHECK_FAIL)
        fail(error, ERROR_CHECK, "the program's checker is broken%s%s", reply.text ? ": " : "",
             reply.text ? reply.text : "");
    g_free(*feedback);
    *feedback = reply.text;
    *score = reply.score;
    return outcome == RECKON_CHECK_PASS;
}

static Move move(const Case *problem, const char *state, const char *line) {
    const reckon_task_table *own = &((const OwnRules *)problem->rules)->table;
    reckon_reply reply = {0};
    reckon_step kind = own->step(state, line, &reply, own->payload);
    g_autofree char *text = reply.text;
    if (kind == RECKON_STEP_BROKEN)
        return (Move){.kind = MOVE_BROKEN, .reason = g_steal_pointer(&text)};
    if (kind == RECKON_STEP_ILLEGAL)
        return (Move){.kind = MOVE_ILLEGAL, .reason = g_steal_pointer(&text)};
    if (kind != RECKON_STEP_LEGAL && kind != RECKON_STEP_FINAL)
        return (Move){.kind = MOVE_NONE};
    const char *after = text ? text : line;
    bool is_last = kind == RECKON_STEP_FINAL;
    return (Move){.kind = MOVE_LEGAL,
                  .state = g_strdup(after),
                  .last = is_last,
                  .answer = is_last ? g_strdup(after) : NULL};
}

void task_use_checker(reckon_task *task, const reckon_task_table *table) {
    task->checker = *table;
    task->task->checker = (Checker){table->check ? passes : NULL, &task->checker};
}

void task_use_rules(reckon_task *task, const reckon_task_table *table) {
    task->rules = (OwnRules){{.name = "the program's", .step = move, .is_foreign = true}, *table};
    task->task->rules = task->task->reader.rules = table->step ? &task->rules.rules : NULL;
}
