#include "server/chat_reply.h"

#include "base/text.h"

#include <string.h>

// A budget ended the search before any reply had come.
static void reject_unstarted(const reckon_result *result, Rejection *rejection) {
    if (result->limit == RECKON_LIMIT_ENGINE)
        reject(rejection, 429, "insufficient_quota", NULL,
               "the server's budget has no room for this: %s", result->limit_message);
    else if (result->usage->calls || result->limit == RECKON_LIMIT_TIME)
        reject(rejection, 504, "upstream_timeout", NULL,
               "the model gave no reply within the budget: %s", result->limit_message);
    else
        reject(rejection, 400, "budget_too_small", "budget", "the budget allows no call: %s",
               result->limit_message);
}

bool chat_failed(const Chat *chat, const reckon_error *error, Rejection *rejection) {
    const reckon_result *result = reckon_run_result(chat->run);
    if (result && result->status == RECKON_SOLVED)
        return false;
    reckon_cause cause = error ? reckon_error_cause(error) : RECKON_CAUSE_OTHER;
    if (cause == RECKON_CAUSE_INPUT)
        reject(rejection, 400, "invalid_value", NULL, "%s", reckon_error_message(error));
    else if (cause == RECKON_CAUSE_CONTEXT)
        reject(rejection, 400, "context_length_exceeded", "messages", "%s",
               reckon_error_message(error));
    else if (cause == RECKON_CAUSE_MODEL)
        reject(rejection, 502, "upstream_error", NULL, "the model failed: %s",
               reckon_error_message(error));
    else if (error)
        reject(rejection, 500, "internal_error", NULL, "%s", reckon_error_message(error));
    else if (!result || result->stop == RECKON_STOP_INTERRUPTED)
        reject(rejection, 499, "cancelled", NULL, "the client hung up");
    else if (result->stop == RECKON_STOP_BUDGET && result->thoughts == 1)
        reject_unstarted(result, rejection);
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
static const char *cut_off_answer(reckon_run *run) {
    reckon_thought first = {.id = INT64_MAX};
    const reckon_thought *thought;
    for (size_t i = 0; !reckon_run_result(run)->answer && (thought = reckon_run_thought_at(run, i));
         i++)
        if (thought->id < first.id && strcmp(thought->kind, "answer") == 0 &&
            strcmp(thought->status, "truncated") == 0)
            first = *thought;
    return first.text;
}

static json_t *content_of(const Chat *chat) {
    const char *answer = reckon_run_result(chat->run)->answer;
    const char *cut = cut_off_answer(chat->run);
    g_autofree char *text = g_strdup(answer ? answer : cut ? cut : "");
    text_cut_at_first(text, chat->stops);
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
    return result->status == RECKON_SOLVED && !text_cut_at_first(answer, chat->stops);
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
    g_autoptr(json_t) result = json_loads(reckon_run_json(chat->run, false), 0, NULL);
    json_t *details = json_pack("{sbsO}", "verified", is_verified(chat), "ignored", chat->ignored);
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_object_set(details, copied[i], json_object_get(result, copied[i]));
    return details;
}

static json_t *envelope(const Chat *chat, const char *object, json_t *choices) {
    return json_pack("{ss ss sI ss so}", "id", reckon_run_id(chat->run), "object", object,
                     "created", (json_int_t)chat->created, "model", chat->model, "choices",
                     choices);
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
