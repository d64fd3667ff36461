// POST /v1/chat/completions
#include "server/chat_reply.h"
#include "server/protocol.h"

static json_t *envelope(const Chat *chat, const char *object, json_t *choices) {
    return json_pack("{ss ss sI ss so}", "id", reckon_run_id(chat_first_run(chat)), "object",
                     object, "created", (json_int_t)chat->created, "model", chat->model, "choices",
                     choices);
}

static json_t *usage_of(const Chat *chat) {
    ReplyTokens tokens = chat_usage(chat);
    return json_pack("{sI sI sI s{sI} s{sI}}", "prompt_tokens", tokens.prompt, "completion_tokens",
                     tokens.completion, "total_tokens", tokens.prompt + tokens.completion,
                     "prompt_tokens_details", "cached_tokens", tokens.cache_read,
                     "completion_tokens_details", "reasoning_tokens", tokens.reasoning);
}

static json_t *whole(Chat *chat) {
    json_t *choices = json_array();
    json_t *completion = envelope(chat, "chat.completion", choices);
    json_object_set_new(completion, "usage", usage_of(chat));
    for (guint i = 0; i < chat->runs->len; i++) {
        g_auto(ChatChoice) choice = chat_choice(chat, i);
        json_array_append_new(choices,
                              json_pack("{si so ss sO*}", "index", i, "message",
                                        chat_message_to_json(choice.message, false),
                                        "finish_reason", finish_reasons[choice.message->end],
                                        "reckon", chat->runs->len > 1 ? choice.details : NULL));
        if (i == 0)
            json_object_set(completion, "reckon", choice.details);
    }
    return completion;
}

// Takes the delta, and returns the chunk.
static json_t *add_chunk(const Chat *chat, guint index, json_t *delta, const char *finish,
                         json_t *events) {
    json_t *chunk =
        envelope(chat, "chat.completion.chunk",
                 json_pack("[{sisoss?}]", "index", index, "delta", delta, "finish_reason", finish));
    json_array_append_new(events, chunk);
    return chunk;
}

static void open_stream(Chat *chat, json_t *events) {
    for (guint i = 0; i < chat->runs->len; i++)
        add_chunk(chat, i, json_pack("{ssss}", "role", "assistant", "content", ""), NULL, events);
}

static void add_delta(Chat *chat, json_t *delta, json_t *events) {
    add_chunk(chat, 0, json_incref(delta), NULL, events);
}

// Returns its last chunk.
static json_t *close_choice(const Chat *chat, guint index, json_t *events) {
    g_auto(ChatChoice) choice = chat_choice(chat, index);
    const ChatMessage *message = choice.message;
    g_autoptr(GString) nothing = g_string_new(NULL);
    const char *reasoning = unsent_part(message->reasoning, index ? nothing : chat->sent_reasoning);
    const char *content = unsent_part(message->content, index ? nothing : chat->sent);
    const json_t *calls = message->calls;
    if (*reasoning)
        add_chunk(chat, index, json_pack("{ss}", "reasoning_content", reasoning), NULL, events);
    if (message->opaque)
        add_chunk(chat, index, json_incref(message->opaque), NULL, events);
    if (*content || !chat->is_passed_on)
        add_chunk(chat, index, json_pack("{ss}", "content", content), NULL, events);
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_object_set_new(json_array_get(calls, i), "index", json_integer((json_int_t)i));
        add_chunk(chat, index, json_pack("{s[O]}", "tool_calls", json_array_get(calls, i)), NULL,
                  events);
    }
    json_t *last =
        add_chunk(chat, index, json_object(), finish_reasons[choice.message->end], events);
    json_object_set(last, "reckon", choice.details);
    return last;
}

static void close_stream(Chat *chat, json_t *events) {
    json_t *last = NULL;
    for (guint i = 0; i < chat->runs->len; i++)
        last = close_choice(chat, i, events);
    if (chat->wants_usage) { // a client that did not ask may not expect a chunk without choices
        last = envelope(chat, "chat.completion.chunk", json_array());
        json_array_append_new(events, last);
    }
    json_object_set_new(last, "usage", usage_of(chat));
}

static void fail_stream(Chat *chat, const Rejection *rejection, json_t *events) {
    json_array_append_new(events, rejection_to_json(rejection));
}

// LiteLLM, which many agents are built on, moves the members of a reply that it does not know into
// an object of its own. No service looks for them there.
static void restore_members(json_t *message) {
    g_autoptr(json_t) moved = json_incref(member(message, "provider_specific_fields"));
    json_object_del(message, "provider_specific_fields");
    const char *name;
    json_t *value;
    json_object_foreach(moved, name, value) {
        if (!json_is_null(value) && !member(message, name))
            json_object_set(message, name, value);
    }
}

static bool translate(ChatTranslation *translation, Rejection *rejection) {
    const json_t *messages = member(translation->given, "messages");
    for (size_t i = 0; i < json_array_size(messages); i++)
        restore_members(json_array_get(messages, i));
    json_decref(translation->body);
    translation->body = json_incref(translation->given);
    return true;
}

const Protocol completions_protocol = {
    .path = "/v1/chat/completions",
    .translate = translate,
    .whole = whole,
    .error = rejection_to_json,
    .open = open_stream,
    .add = add_delta,
    .close = close_stream,
    .fail = fail_stream,
    .ending = "data: [DONE]\n\n",
};
