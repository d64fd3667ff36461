// POST /v1/chat/completions
#include "server/chat_reply.h"
#include "server/protocol.h"

static json_t *envelope(const Chat *chat, const char *object, json_t *choices) {
    return json_pack("{ss ss sI ss so}", "id", reckon_run_id(chat_first_run(chat)), "object",
                     object, "created", (json_int_t)chat->created, "model", chat->model, "choices",
                     choices);
}

static json_t *whole(const Chat *chat) {
    json_t *choices = json_array();
    json_t *completion = envelope(chat, "chat.completion", choices);
    json_object_set_new(completion, "usage", chat_usage(chat));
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
    json_object_set_new(last, "usage", chat_usage(chat));
}

static void fail_stream(Chat *chat, const Rejection *rejection, json_t *events) {
    json_array_append_new(events, rejection_to_json(rejection));
}

static json_t *as_it_is(json_t *body, Rejection *rejection) {
    return json_incref(body);
}

const Protocol completions_protocol = {as_it_is,     whole,       open_stream,       add_delta,
                                       close_stream, fail_stream, "data: [DONE]\n\n"};
