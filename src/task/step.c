#include "task/step.h"

#include "base/error.h"

typedef struct {
    const Case *facts;
    const char *state, *line;
} Step;

static json_t *take_step(const void *payload, GError **error) {
    const Step *step = payload;
    g_auto(Move) move = step->facts->rules->step(step->facts, step->state, step->line);
    if (move.kind == MOVE_BROKEN) {
        fail(error, ERROR_CHECK, "%s rules are broken%s%s", step->facts->rules->name,
             move.reason ? ": " : "", move.reason ? move.reason : "");
        return NULL;
    }
    return json_pack("{sb sb ss* ss* ss* ss*}", "illegal", move.kind == MOVE_ILLEGAL, "last",
                     move.last, "text", move.text, "state", move.state, "answer", move.answer,
                     "reason", move.reason);
}

PendingMove step_start(CallScheduler *calls, const Task *task, const Case *facts, const char *state,
                       const char *line) {
    if (!facts->rules->is_foreign)
        return (PendingMove){NULL, facts->rules->step(facts, state, line)};
    g_autoptr(json_t) question =
        json_pack("[ssss?s?s]", "step", task->name, task->description, facts->start, state, line);
    return (PendingMove){
        scheduler_compute(calls, question, take_step, &(Step){facts, state, line})};
}

Move step_wait(PendingMove pending, CallScheduler *calls, GError **error) {
    if (!pending.running)
        return pending.move;
    const json_t *said = scheduler_wait_for_value(calls, pending.running, error);
    Move move = {.kind = json_text_at(said, "state") ? MOVE_LEGAL : MOVE_NONE,
                 .text = g_strdup(json_text_at(said, "text")),
                 .state = g_strdup(json_text_at(said, "state")),
                 .last = json_is_true(json_object_get(said, "last")),
                 .answer = g_strdup(json_text_at(said, "answer")),
                 .reason = g_strdup(json_text_at(said, "reason"))};
    if (json_is_true(json_object_get(said, "illegal")))
        move.kind = MOVE_ILLEGAL;
    return move;
}
