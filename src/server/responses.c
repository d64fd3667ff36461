// POST /v1/responses: the reply and its events. Nothing is kept for a later request to refer to.
#include "server/chat_reply.h"
#include "server/protocol.h"

static json_t *id_of(const Chat *chat, const char *prefix, size_t index) {
    return json_sprintf("%s_%s_%zu", prefix, reckon_run_id(chat_first_run(chat)), index);
}

static json_t *given_or(const Chat *chat, const char *name, json_t *default_value) {
    if (!member(chat->given, name))
        return default_value;
    json_decref(default_value);
    return json_incref(member(chat->given, name));
}

static json_t *response_of(const Chat *chat, const char *status, json_t *output) {
    static const char *const echoed[] = {"instructions",        "temperature", "top_p",
                                         "max_output_tokens",   "metadata",    "reasoning",
                                         "previous_response_id"};
    json_t *response = json_pack(
        "{ss ss sI ss ss so sn sn sn sb so so so so}", "id", reckon_run_id(chat_first_run(chat)),
        "object", "response", "created_at", (json_int_t)chat->created, "model", chat->model,
        "status", status, "output", output, "error", "incomplete_details", "usage", "store", false,
        "tools", given_or(chat, "tools", json_array()), "tool_choice",
        given_or(chat, "tool_choice", json_string("auto")), "parallel_tool_calls",
        given_or(chat, "parallel_tool_calls", json_true()), "text",
        given_or(chat, "text", json_pack("{s{ss}}", "format", "type", "text")));
    for (size_t i = 0; i < G_N_ELEMENTS(echoed); i++)
        json_object_set_new(response, echoed[i], given_or(chat, echoed[i], json_null()));
    return response;
}

static json_t *text_part(const char *text) {
    return json_pack("{ss ss s[] s[]}", "type", "output_text", "text", text, "annotations",
                     "logprobs");
}

// `text` is NULL while it is being written.
static json_t *message_item(const Chat *chat, const char *text, const char *status) {
    return json_pack("{ss so ss ss s[o*]}", "type", "message", "id", id_of(chat, "msg", 0), "role",
                     "assistant", "status", status, "content", text ? text_part(text) : NULL);
}

static json_t *output_of(const Chat *chat, const ChatMessage *message, const char *status) {
    const char *text = message->content;
    const json_t *calls = message->calls;
    json_t *output = json_array();
    if (!calls || (text && *text) || chat->sent->len)
        json_array_append_new(output, message_item(chat, text ? text : "", status));
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        const json_t *function = member(call, "function");
        json_array_append_new(output,
                              json_pack("{ss so sO sO sO ss}", "type", "function_call", "id",
                                        id_of(chat, "fc", i), "call_id", member(call, "id"), "name",
                                        member(function, "name"), "arguments",
                                        member(function, "arguments"), "status", status));
    }
    return output;
}

static json_t *whole(const Chat *chat) {
    g_auto(ChatChoice) choice = chat_choice(chat, 0);
    g_autoptr(json_t) usage = chat_usage(chat);
    const char *lack = choice.message->end == ENDED_AT_LIMIT    ? "max_output_tokens"
                       : choice.message->end == ENDED_BY_FILTER ? "content_filter"
                                                                : NULL;
    const char *status = lack ? "incomplete" : "completed";
    json_t *response = response_of(chat, status, output_of(chat, choice.message, status));
    const json_t *details = member(choice.details, "usage");
    json_object_set_new(response, "usage",
                        json_pack("{sO sO sO s{sOsi} s{sO}}", "input_tokens",
                                  member(usage, "prompt_tokens"), "output_tokens",
                                  member(usage, "completion_tokens"), "total_tokens",
                                  member(usage, "total_tokens"), "input_tokens_details",
                                  "cached_tokens", member(details, "reused_prompt_tokens"),
                                  "cache_write_tokens", 0, "output_tokens_details",
                                  "reasoning_tokens", member(details, "reasoning_tokens")));
    if (lack)
        json_object_set_new(response, "incomplete_details", json_pack("{ss}", "reason", lack));
    json_object_set(response, "reckon", choice.details);
    return response;
}

// Takes the members.
static void add_event(Chat *chat, json_t *events, const char *type, json_t *members) {
    json_t *event = json_pack("{sosI}", "type", json_sprintf("response.%s", type),
                              "sequence_number", chat->events++);
    json_object_update_new(event, members);
    json_array_append_new(events, event);
}

static void add_text_event(Chat *chat, json_t *events, const char *type, const char *key,
                           json_t *value) {
    add_event(chat, events, type,
              json_pack("{so si si so s[]}", "item_id", id_of(chat, "msg", 0), "output_index", 0,
                        "content_index", 0, key, value, "logprobs"));
}

static void open_stream(Chat *chat, json_t *events) {
    static const char *const types[] = {"created", "in_progress"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        add_event(chat, events, types[i],
                  json_pack("{so}", "response", response_of(chat, "in_progress", json_array())));
}

static void add_text(Chat *chat, const char *text, json_t *events) {
    if (!chat->sent->len) {
        add_event(chat, events, "output_item.added",
                  json_pack("{siso}", "output_index", 0, "item",
                            message_item(chat, NULL, "in_progress")));
        add_text_event(chat, events, "content_part.added", "part", text_part(""));
    }
    if (*text)
        add_text_event(chat, events, "output_text.delta", "delta", json_string(text));
}

static void add_delta(Chat *chat, json_t *delta, json_t *events) {
    if (json_text_at(delta, "content"))
        add_text(chat, json_text_at(delta, "content"), events);
}

static void close_message(Chat *chat, const json_t *item, json_t *events) {
    json_t *part = json_array_get(member(item, "content"), 0);
    add_text(chat, unsent_part(json_text_at(part, "text"), chat->sent), events);
    add_text_event(chat, events, "output_text.done", "text", json_incref(member(part, "text")));
    add_text_event(chat, events, "content_part.done", "part", json_incref(part));
}

static void send_call(Chat *chat, json_t *item, int index, json_t *events) {
    json_t *begun = json_copy(item);
    json_object_update_new(begun, json_pack("{ssss}", "arguments", "", "status", "in_progress"));
    add_event(chat, events, "output_item.added",
              json_pack("{siso}", "output_index", index, "item", begun));
    add_event(chat, events, "function_call_arguments.delta",
              json_pack("{sO si sO}", "item_id", member(item, "id"), "output_index", index, "delta",
                        member(item, "arguments")));
    add_event(chat, events, "function_call_arguments.done",
              json_pack("{sO si sO sO}", "item_id", member(item, "id"), "output_index", index,
                        "name", member(item, "name"), "arguments", member(item, "arguments")));
}

static void close_stream(Chat *chat, json_t *events) {
    json_t *response = whole(chat);
    const json_t *output = member(response, "output");
    for (int i = 0; i < (int)json_array_size(output); i++) {
        json_t *item = json_array_get(output, (size_t)i);
        if (member(item, "call_id"))
            send_call(chat, item, i, events);
        else
            close_message(chat, item, events);
        add_event(chat, events, "output_item.done",
                  json_pack("{sisO}", "output_index", i, "item", item));
    }
    add_event(chat, events, json_text_at(response, "status"),
              json_pack("{so}", "response", response));
}

static void fail_stream(Chat *chat, const Rejection *rejection, json_t *events) {
    json_t *response = response_of(chat, "failed", json_array());
    json_object_set_new(response, "error",
                        json_pack("{ssso}", "code", "server_error", "message",
                                  json_text_or_null(rejection->message)));
    add_event(chat, events, "failed", json_pack("{so}", "response", response));
}

const Protocol responses_protocol = {responses_translate, whole,       open_stream, add_delta,
                                     close_stream,        fail_stream, ""};
