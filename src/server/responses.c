// POST /v1/responses: the reply and its events. Nothing is kept for a later request to refer to.
#include "server/chat_reply.h"
#include "server/protocol.h"
#include "server/reply_blocks.h"
#include "server/responses_request.h"

static json_t *given_or(const Chat *chat, const char *name, json_t *default_value) {
    json_t *given = member(chat->translation.given, name);
    if (!given)
        return default_value;
    json_decref(default_value);
    return json_incref(given);
}

static json_t *response_of(const Chat *chat, const char *status) {
    static const char *const echoed[] = {"instructions",        "temperature", "top_p",
                                         "max_output_tokens",   "metadata",    "reasoning",
                                         "previous_response_id"};
    json_t *response = json_pack(
        "{ss ss sI ss ss s[] sn sn sn sb so so so so}", "id", reckon_run_id(chat_first_run(chat)),
        "object", "response", "created_at", (json_int_t)chat->created, "model", chat->model,
        "status", status, "output", "error", "incomplete_details", "usage", "store", false, "tools",
        given_or(chat, "tools", json_array()), "tool_choice",
        given_or(chat, "tool_choice", json_string("auto")), "parallel_tool_calls",
        given_or(chat, "parallel_tool_calls", json_true()), "text",
        given_or(chat, "text", json_pack("{s{ss}}", "format", "type", "text")));
    for (size_t i = 0; i < G_N_ELEMENTS(echoed); i++)
        json_object_set_new(response, echoed[i], given_or(chat, echoed[i], json_null()));
    return response;
}

// How a call of each type of tool is spelt.
typedef struct {
    const char *tool_type, *item_type, *id_prefix;
    const char *input;      // the member that holds what the model wrote
    const char *event_stem; // of the events that stream that member; NULL where there are none
} CallSpelling;

static const CallSpelling function_spelling = {"function", "function_call", "fc", "arguments",
                                               "function_call_arguments"};
static const CallSpelling custom_spelling = {"custom", "custom_tool_call", "ctc", "input",
                                             "custom_tool_call_input"};
static const CallSpelling search_spelling = {"tool_search", "tool_search_call", "tsc", "arguments"};

// NULL for a call of a tool that was not offered.
static const json_t *origin_of(const Chat *chat, const ReplyBlock *block) {
    return member(chat->translation.tool_origins,
                  json_text_at(member(block->call, "function"), "name"));
}

static const CallSpelling *spelling_of(const Chat *chat, const ReplyBlock *block) {
    const char *type = json_text_at(origin_of(chat, block), "type");
    return g_strcmp0(type, custom_spelling.tool_type) == 0   ? &custom_spelling
           : g_strcmp0(type, search_spelling.tool_type) == 0 ? &search_spelling
                                                             : &function_spelling;
}

static json_t *id_of(const Chat *chat, const ReplyBlock *block) {
    const char *prefix = block->kind == REPLY_REASONING ? "rs"
                         : block->kind == REPLY_TEXT    ? "msg"
                                                        : spelling_of(chat, block)->id_prefix;
    return json_sprintf("%s_%s_%d", prefix, reckon_run_id(chat_first_run(chat)), block->index);
}

// A model may write a custom tool's input bare, as the tool's description asks.
static json_t *input_of(const CallSpelling *spelling, const json_t *call) {
    json_t *written = member(member(call, "function"), "arguments");
    if (spelling == &function_spelling)
        return json_incref(written);
    g_autoptr(json_t) arguments = chat_call_arguments(call);
    if (spelling == &search_spelling)
        return g_steal_pointer(&arguments);
    return json_incref(json_text_at(arguments, "input") ? member(arguments, "input") : written);
}

static json_t *call_members(const Chat *chat, const ReplyBlock *block, bool is_done) {
    const CallSpelling *spelling = spelling_of(chat, block);
    const json_t *origin = origin_of(chat, block);
    bool is_whole = is_done || !spelling->event_stem;
    return json_pack(
        "{ss sO sO* sO* ss* so}", "type", spelling->item_type, "call_id", member(block->call, "id"),
        "name", member(origin ? origin : member(block->call, "function"), "name"), "namespace",
        member(origin, "namespace"), "execution", spelling == &search_spelling ? "client" : NULL,
        spelling->input, is_whole ? input_of(spelling, block->call) : json_string(""));
}

static json_t *part_of(const ReplyBlock *block) {
    if (block->kind == REPLY_REASONING)
        return json_pack("{ss ss}", "type", "summary_text", "text", block->text->str);
    return json_pack("{ss ss s[] s[]}", "type", "output_text", "text", block->text->str,
                     "annotations", "logprobs");
}

static json_t *item_of(const Chat *chat, const ReplyBlock *block, bool is_done) {
    bool has_part = is_done && block->is_shown && block->kind != REPLY_CALL;
    json_t *part = has_part ? part_of(block) : NULL;
    json_t *item = json_pack("{so}", "id", id_of(chat, block));
    if (block->kind == REPLY_REASONING) {
        json_object_update_new(item, json_pack("{ss s[o*] ss*}", "type", "reasoning", "summary",
                                               part, "encrypted_content", block->sealed));
        return item;
    }
    json_object_update_new(item, block->kind == REPLY_CALL
                                     ? call_members(chat, block, is_done)
                                     : json_pack("{ss ss s[o*]}", "type", "message", "role",
                                                 "assistant", "content", part));
    json_object_set_new(item, "status",
                        json_string(!is_done        ? "in_progress"
                                    : block->is_cut ? "incomplete"
                                                    : "completed"));
    return item;
}

// Takes the members.
static void add_event(Chat *chat, json_t *events, const char *stem, const char *step,
                      json_t *members) {
    json_t *event = json_pack("{sosI}", "type", json_sprintf("%s.%s", stem, step),
                              "sequence_number", chat->events++);
    json_object_update_new(event, members);
    json_array_append_new(events, event);
}

// Takes the value, which goes under `key`.
static void add_part_event(Chat *chat, const ReplyBlock *block, bool is_of_text, const char *step,
                           const char *key, json_t *value, json_t *events) {
    bool is_reasoning = block->kind == REPLY_REASONING;
    const char *of_text = is_reasoning ? "response.reasoning_summary_text" : "response.output_text";
    const char *of_part =
        is_reasoning ? "response.reasoning_summary_part" : "response.content_part";
    add_event(chat, events, is_of_text ? of_text : of_part, step,
              json_pack("{so si si so so*}", "item_id", id_of(chat, block), "output_index",
                        block->index, is_reasoning ? "summary_index" : "content_index", 0, key,
                        value, "logprobs", is_reasoning ? NULL : json_array()));
}

static void begin_item(Chat *chat, const ReplyBlock *block, json_t *events) {
    add_event(
        chat, events, "response.output_item", "added",
        json_pack("{siso}", "output_index", block->index, "item", item_of(chat, block, false)));
    if (block->kind != REPLY_CALL && block->is_shown)
        add_part_event(chat, block, false, "added", "part", part_of(block), events);
}

static void extend_item(Chat *chat, const ReplyBlock *block, const char *piece, json_t *events) {
    add_part_event(chat, block, true, "delta", "delta", json_string(piece), events);
}

static void send_input(Chat *chat, const ReplyBlock *block, const json_t *item, json_t *events) {
    const CallSpelling *spelling = spelling_of(chat, block);
    if (!spelling->event_stem)
        return;
    g_autofree char *stem = g_strconcat("response.", spelling->event_stem, NULL);
    json_t *input = member(item, spelling->input);
    add_event(chat, events, stem, "delta",
              json_pack("{sO si sO}", "item_id", member(item, "id"), "output_index", block->index,
                        "delta", input));
    add_event(chat, events, stem, "done",
              json_pack("{sO si sO sO}", "item_id", member(item, "id"), "output_index",
                        block->index, "name", member(item, "name"), spelling->input, input));
}

static void end_item(Chat *chat, const ReplyBlock *block, json_t *events) {
    json_t *item = item_of(chat, block, true);
    if (block->kind == REPLY_CALL) {
        send_input(chat, block, item, events);
    } else if (block->is_shown) {
        add_part_event(chat, block, true, "done", "text", json_string(block->text->str), events);
        add_part_event(chat, block, false, "done", "part", part_of(block), events);
    }
    add_event(chat, events, "response.output_item", "done",
              json_pack("{siso}", "output_index", block->index, "item", item));
}

static const BlockWriter item_writer = {begin_item, extend_item, end_item,
                                        .seals_every_reply = true};

static json_t *usage_of(const Chat *chat) {
    ReplyTokens tokens = chat_usage(chat);
    return json_pack("{sI sI sI s{sIsI} s{sI}}", "input_tokens", tokens.prompt, "output_tokens",
                     tokens.completion, "total_tokens", tokens.prompt + tokens.completion,
                     "input_tokens_details", "cached_tokens", tokens.cache_read,
                     "cache_write_tokens", tokens.cache_write, "output_tokens_details",
                     "reasoning_tokens", tokens.reasoning);
}

// `events` is NULL where there is no stream.
static json_t *finish(Chat *chat, json_t *events) {
    g_auto(ChatChoice) choice = chat_choice(chat, 0);
    reply_blocks_finish(chat, &item_writer, choice.message, events);
    const char *lack = choice.message->end == ENDED_AT_LIMIT    ? "max_output_tokens"
                       : choice.message->end == ENDED_BY_FILTER ? "content_filter"
                                                                : NULL;
    json_t *response = response_of(chat, lack ? "incomplete" : "completed");
    for (guint i = 0; i < chat->blocks->len; i++)
        json_array_append_new(member(response, "output"),
                              item_of(chat, chat->blocks->pdata[i], true));
    json_object_set_new(response, "usage", usage_of(chat));
    if (lack)
        json_object_set_new(response, "incomplete_details", json_pack("{ss}", "reason", lack));
    json_object_set(response, "reckon", choice.details);
    return response;
}

static json_t *whole(Chat *chat) {
    return finish(chat, NULL);
}

// Codex gives up on a stream with no event for five minutes, and a comment is no event.
static void say_in_progress(Chat *chat, json_t *events) {
    add_event(chat, events, "response", "in_progress",
              json_pack("{so}", "response", response_of(chat, "in_progress")));
}

static void open_stream(Chat *chat, json_t *events) {
    add_event(chat, events, "response", "created",
              json_pack("{so}", "response", response_of(chat, "in_progress")));
    say_in_progress(chat, events);
}

static void add_delta(Chat *chat, json_t *delta, json_t *events) {
    reply_blocks_add(chat, &item_writer, delta, events);
}

static void close_stream(Chat *chat, json_t *events) {
    json_t *response = finish(chat, events);
    add_event(chat, events, "response", json_text_at(response, "status"),
              json_pack("{so}", "response", response));
}

// A stream's status has been sent, so clients go by this code to trim, to wait or to try again.
static const char *failure_code(const Rejection *rejection) {
    if (g_str_equal(rejection->code, CODE_CONTEXT_LENGTH) ||
        g_str_equal(rejection->code, CODE_QUOTA) || rejection->retry_after)
        return rejection->code;
    return rejection->status == 400 ? "invalid_prompt" : "server_error";
}

static void fail_stream(Chat *chat, const Rejection *rejection, json_t *events) {
    json_t *response = response_of(chat, "failed");
    // With no header left to say it, Codex reads the wait from these words.
    g_autofree char *message =
        rejection->retry_after
            ? g_strdup_printf("%s; try again in %us", rejection->message, rejection->retry_after)
            : g_strdup(rejection->message);
    json_object_set_new(response, "error",
                        json_pack("{ssso}", "code", failure_code(rejection), "message",
                                  json_text_or_null(message)));
    add_event(chat, events, "response", "failed", json_pack("{so}", "response", response));
}

const Protocol responses_protocol = {
    .path = "/v1/responses",
    .translate = responses_translate,
    .whole = whole,
    .error = rejection_to_json,
    .open = open_stream,
    .add = add_delta,
    .keep_alive = say_in_progress,
    .close = close_stream,
    .fail = fail_stream,
    .ending = "",
};
