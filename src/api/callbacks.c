#include "api/internal.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

enum { BYTES_PER_TOKEN = 3 };

struct reckon_reply {
    char *text;
    double score;
    gint64 prompt_tokens, completion_tokens;
};

void reckon_reply_set_text(reckon_reply *reply, const char *text) {
    g_free(reply->text);
    reply->text = text ? g_utf8_make_valid(text, -1) : NULL;
}

void reckon_reply_set_score(reckon_reply *reply, double score) {
    reply->score = isfinite(score) ? score : NAN;
}

void reckon_reply_set_tokens(reckon_reply *reply, int64_t prompt_tokens,
                             int64_t completion_tokens) {
    reply->prompt_tokens = MAX(prompt_tokens, 0);
    reply->completion_tokens = MAX(completion_tokens, 0);
}

static reckon_finish ask_own_model(const OwnModel *model, const Request *request, guint index,
                                   guint max_tokens, reckon_reply *reply) {
    guint count = request->messages->len;
    g_autofree const char **roles = g_new0(const char *, count + 1);
    g_autofree const char **texts = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++) {
        roles[i] = role_name(request_message(request, i)->role);
        texts[i] = request_message(request, i)->text;
    }
    return model->write(&(reckon_request){roles, texts, request_prompt(request), max_tokens,
                                          request->temperature, request->seed + index,
                                          request->stop ? (const char *const *)request->stop
                                                        : (const char *const[]){NULL},
                                          request->settings.top_p ? request->settings.top_p : NAN},
                        reply, model->payload);
}

static bool write_sample(const void *self, const Request *request, guint index, guint max_tokens,
                         Sample *sample, Usage *usage, GError **error) {
    reckon_reply reply = {0};
    reckon_finish finish = ask_own_model(self, request, index, max_tokens, &reply);
    g_autofree char *text = reply.text ? reply.text : g_strdup("");
    usage->prompt_tokens = reply.prompt_tokens;
    usage->completion_tokens = reply.completion_tokens;
    if (finish != RECKON_FINISH_COMPLETE && finish != RECKON_FINISH_TRUNCATED)
        return fail(error, ERROR_CALL, "%s", *text ? text : "the program's model failed");
    if (!reply.prompt_tokens && !reply.completion_tokens) {
        usage->prompt_tokens = (gint64)request_bytes(request) / BYTES_PER_TOKEN + 1;
        usage->completion_tokens = (gint64)MIN(strlen(text) / BYTES_PER_TOKEN + 1, max_tokens);
        usage->estimated_calls = 1;
    }
    *sample = (Sample){finish == RECKON_FINISH_COMPLETE ? FINISH_STOP : FINISH_LENGTH,
                       g_steal_pointer(&text)};
    return true;
}

Supplier own_model_supplier(const OwnModel *model) {
    return model->write ? (Supplier){write_sample, model} : (Supplier){0};
}

void reckon_options_set_model(reckon_options *options, const char *name, reckon_model *model,
                              void *payload) {
    g_free(options->values[OPTION_MODEL]);
    options->values[OPTION_MODEL] = g_strdup(name);
    options->own_model = (OwnModel){model, payload};
}

static bool passes(const void *self, const char *input, const char *answer, double *score,
                   char **feedback, GError **error) {
    const OwnChecker *checker = self;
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

void reckon_task_set_checker(reckon_task *task, reckon_checker *checker, void *payload) {
    task->checker = (OwnChecker){checker, payload};
    task->task->checker = (Checker){checker ? passes : NULL, &task->checker};
}

static Move move(const Case *problem, const char *state, const char *line) {
    const OwnRules *own = (const OwnRules *)problem->rules;
    reckon_reply reply = {0};
    reckon_step kind = own->step(state, line, &reply, own->payload);
    g_autofree char *text = reply.text;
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

void reckon_task_set_rules(reckon_task *task, reckon_rules *rules, void *payload) {
    task->rules =
        (OwnRules){{.name = "the program's", .step = move, .is_foreign = true}, rules, payload};
    task->task->rules = task->task->reader.rules = rules ? &task->rules.rules : NULL;
}
