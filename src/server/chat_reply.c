#include "server/chat_reply.h"

#include "base/error.h"
#include "search/answers.h"

#include <string.h>

// A budget ended the search before any reply had come.
static void reject_unstarted(const reckon_run *run, Rejection *rejection) {
    const GError *stop = run->search->stop;
    if (budget_caused(run->engine->runtime.budget, stop))
        reject(rejection, 429, "insufficient_quota", NULL,
               "the server's budget has no room for this: %s", stop->message);
    else if (reckon_run_result(run)->usage->calls ||
             reckon_run_result(run)->seconds + 0.001 >= run->settings.caps.of[CAP_SECONDS])
        reject(rejection, 504, "upstream_timeout", NULL,
               "the model gave no reply within the budget: %s", stop->message);
    else
        reject(rejection, 400, "budget_too_small", "budget", "the budget allows no call: %s",
               stop->message);
}

bool chat_failed(const Chat *chat, const GError *error, Rejection *rejection) {
    const reckon_result *result = reckon_run_result(chat->run);
    if (result && result->status == RECKON_SOLVED)
        return false;
    if (error_is(error, ERROR_USAGE))
        reject(rejection, 400, "invalid_value", NULL, "%s", error->message);
    else if (error_is(error, ERROR_OVERFLOW))
        reject(rejection, 400, "context_length_exceeded", "messages", "%s", error->message);
    else if (error_is(error, ERROR_MODEL) || error_is(error, ERROR_CALL))
        reject(rejection, 502, "upstream_error", NULL, "the model failed: %s", error->message);
    else if (error)
        reject(rejection, 500, "internal_error", NULL, "%s", error->message);
    else if (!result || result->stop == RECKON_STOP_INTERRUPTED)
        reject(rejection, 499, "cancelled", NULL, "the client hung up");
    else if (result->stop == RECKON_STOP_BUDGET && result->thoughts == 1)
        reject_unstarted(chat->run, rejection);
    return rejection->status != 0;
}

json_t *rejection_to_json(const Rejection *rejection) {
    const char *type = rejection->status >= 500   ? "server_error"
                       : rejection->status == 429 ? "rate_limit_error"
                                                  : "invalid_request_error";
    return json_pack("{s{so ss ss? ss?}}", "error", "message",
                     json_text_or_null(rejection->message), "type", type, "param", rejection->param,
                     "code", rejection->code);
}

// With no answer, a client is used to getting the reply that was cut off.
static const Thought *cut_off_answer(const reckon_run *run) {
    const GPtrArray *thoughts = run->search->graph->thoughts;
    for (guint id = 0; !reckon_run_result(run)->answer && id < thoughts->len; id++) {
        const Thought *thought = thoughts->pdata[id];
        if (thought->kind == KIND_ANSWER && thought->status == THOUGHT_TRUNCATED)
            return thought;
    }
    return NULL;
}

static json_t *content_of(const Chat *chat) {
    const char *answer = reckon_run_result(chat->run)->answer;
    const Thought *cut = cut_off_answer(chat->run);
    g_autofree char *text = g_strdup(answer ? answer : cut ? cut->text : "");
    request_cut_at_stop(chat->conversation, text);
    return json_string(text);
}

static const char *finish_of(const Chat *chat) {
    return cut_off_answer(chat->run) || reckon_run_result(chat->run)->stop == RECKON_STOP_BUDGET
               ? "length"
               : "stop";
}

// What a stop text has left of a solution is none.
static bool is_verified(const Chat *chat) {
    const reckon_result *result = reckon_run_result(chat->run);
    g_autofree char *answer = g_strdup(result->answer);
    return result->status == RECKON_SOLVED && !request_cut_at_stop(chat->conversation, answer);
}

static const char *verdict_of(const Chat *chat) {
    const reckon_result *result = reckon_run_result(chat->run);
    if (result->status == RECKON_SOLVED)
        return is_verified(chat) ? "Solved: the answer passed an exact check."
                                 : "Unverified: a stop text cut the solution.";
    if (result->status == RECKON_UNVERIFIED)
        return "Unverified: this task has no exact check.";
    return result->answer ? "Unsolved: the best answer did not pass its check."
                          : "Unsolved: no answer was found.";
}

static json_t *usage_of(const Chat *chat) {
    const reckon_usage *usage = reckon_run_result(chat->run)->usage;
    return json_pack("{sIsIsI}", "prompt_tokens", (json_int_t)usage->prompt_tokens,
                     "completion_tokens", (json_int_t)usage->completion_tokens, "total_tokens",
                     (json_int_t)usage->prompt_tokens + usage->completion_tokens);
}

static json_t *details_of(const Chat *chat) {
    static const char *const copied[] = {"status",   "stop",     "strategy", "seed",
                                         "feedback", "warnings", "usage",    "thoughts"};
    json_t *details = json_pack("{sbsO}", "verified", is_verified(chat), "ignored", chat->ignored);
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_object_set(details, copied[i],
                        json_object_get(chat->run->result->document, copied[i]));
    return details;
}

static json_t *envelope(const Chat *chat, const char *object, json_t *choices) {
    return json_pack("{ss ss sI ss so}", "id", chat->run->id, "object", object, "created",
                     (json_int_t)chat->created, "model", chat->model, "choices", choices);
}

json_t *chat_completion(const Chat *chat) {
    const reckon_result *result = reckon_run_result(chat->run);
    g_autofree char *path = g_strjoinv("\n", (char **)result->path);
    json_t *reasoning = json_sprintf("%s%s%s", path, *path ? "\n\n" : "", verdict_of(chat));
    json_t *completion =
        envelope(chat, "chat.completion",
                 json_pack("[{si s{ss so so} ss}]", "index", 0, "message", "role", "assistant",
                           "content", content_of(chat), "reasoning_content", reasoning,
                           "finish_reason", finish_of(chat)));
    json_object_set_new(completion, "usage", usage_of(chat));
    json_object_set_new(completion, "reckon", details_of(chat));
    return completion;
}

static json_t *chunk_of(const Chat *chat, json_t *delta, const char *finish) {
    return envelope(chat, "chat.completion.chunk",
                    json_pack("[{sisoss?}]", "index", 0, "delta", delta, "finish_reason", finish));
}

json_t *chat_chunk(const Chat *chat, json_t *delta) {
    return chunk_of(chat, delta, NULL);
}

json_t *chat_last_chunks(const Chat *chat) {
    json_t *finish = chunk_of(chat, json_object(), finish_of(chat));
    json_object_set_new(finish, "reckon", details_of(chat));
    json_t *chunks = json_pack(
        "[ooo]", chat_chunk(chat, json_pack("{ss}", "reasoning_content", verdict_of(chat))),
        chat_chunk(chat, json_pack("{so}", "content", content_of(chat))), finish);
    // A client that did not ask for a chunk without choices may not expect one.
    json_t *last =
        chat->wants_usage ? envelope(chat, "chat.completion.chunk", json_array()) : finish;
    json_object_set_new(last, "usage", usage_of(chat));
    if (chat->wants_usage)
        json_array_append_new(chunks, last);
    return chunks;
}
