#include "server/chat_reply.h"

#include "base/json_exact.h"
#include "base/text.h"

#include <string.h>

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

// A stream has shown the path already. What a stop text has left of a solution is none.
static ChatMessage *message_of_answer(const Chat *chat, reckon_run *run, bool *is_verified) {
    const reckon_result *result = reckon_run_result(run);
    const char *cut = cut_off_answer(run);
    g_autofree char *text = g_strdup(result->answer ? result->answer : cut ? cut : "");
    g_autofree char *stop = g_strdup(text_cut_at_first(text, chat->stops));
    bool is_spoilt = stop && *is_verified;
    *is_verified &= !is_spoilt;
    g_autofree char *path = chat->streams ? g_strdup("") : g_strjoinv("\n", (char **)result->path);
    g_autofree char *reasoning = g_strdup_printf(
        "%s%s%s", path, *path ? "\n\n" : "",
        is_spoilt ? "Unverified: a stop text cut the solution." : run_verdict(result));
    bool is_cut = cut || result->stop == RECKON_STOP_BUDGET;
    return chat_message_copy(&(ChatMessage){
        text, reasoning, NULL, is_cut ? ENDED_AT_LIMIT : ENDED_WHOLE, .stop_text = stop});
}

ChatChoice chat_choice(const Chat *chat, guint index) {
    static const char *const copied[] = {"run",      "status",    "stop",      "strategy",
                                         "seed",     "feedback",  "warnings",  "usage",
                                         "thoughts", "agreement", "escalated", "working"};
    reckon_run *run = chat->runs->pdata[index];
    bool is_verified = reckon_run_result(run)->status == RECKON_SOLVED;
    // A chat has a message unless no reply came.
    ChatMessage *own = chat->is_passed_on ? run_chat_message(run) : NULL;
    ChatChoice choice = {own ? own : message_of_answer(chat, run, &is_verified)};
    g_autoptr(json_t) result = run_result_json(run);
    choice.details =
        json_pack("{sbsO}", "verified", is_verified, "ignored", chat->translation.ignored);
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_object_set(choice.details, copied[i], json_object_get(result, copied[i]));
    return choice;
}

void chat_choice_clear(ChatChoice *choice) {
    chat_message_free(choice->message);
    json_decref(choice->details);
}

ReplyTokens chat_usage(const Chat *chat) {
    ReplyTokens all = run_winner_tokens(chat_first_run(chat));
    for (guint i = 1; i < chat->runs->len; i++) {
        ReplyTokens other = run_winner_tokens(chat->runs->pdata[i]);
        all.completion += other.completion;
        all.reasoning += other.reasoning;
    }
    return all;
}

json_t *chat_call_arguments(const json_t *call) {
    g_autofree char *marked =
        json_mark_numbers(json_text_at(member(call, "function"), "arguments"), false);
    return json_load_arguments(marked);
}

const char *unsent_part(const char *text, const GString *sent) {
    return text && g_str_has_prefix(text, sent->str) ? text + sent->len : "";
}
