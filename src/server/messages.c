// POST /v1/messages: Anthropic's API, from the request to the reply and its events.
#include "base/json_exact.h"
#include "base/text.h"
#include "server/chat_reply.h"
#include "server/protocol.h"
#include "server/reply_blocks.h"
#include "server/sealed_members.h"

// The request

// One part for a text, or a list of text blocks, under its title. NULL if a block is no text.
static json_t *titled_part(const char *title, const json_t *content) {
    g_autoptr(GString) text = g_string_new(title);
    if (json_is_string(content))
        json_append_string(g_string_append(text, text->len ? "\n" : ""), content);
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *words = member(json_array_get(content, i), "text");
        if (!words)
            return NULL;
        json_append_string(g_string_append(text, text->len ? "\n" : ""), words);
    }
    return text_part_new(text->str);
}

static json_t *image_of(const json_t *source) {
    const char *media_type = json_text_at(source, "media_type");
    const char *data = json_text_at(source, "data");
    g_autofree char *url = media_type && data
                               ? g_strconcat("data:", media_type, ";base64,", data, NULL)
                               : g_strdup(json_text_at(source, "url"));
    return image_part_new(url);
}

// NULL for a block that is neither text nor an image.
static json_t *part_of(const json_t *block) {
    const json_t *source = member(block, "source");
    const char *title = json_text_at(block, "title");
    if (has_type(block, "text") && json_text_at(block, "text"))
        return text_part_new(json_text_at(block, "text"));
    if (has_type(block, "image"))
        return image_of(source);
    if (has_type(block, "document") && (has_type(source, "text") || has_type(source, "content")))
        return titled_part(title, member(source, has_type(source, "text") ? "data" : "content"));
    if (has_type(block, "search_result"))
        return titled_part(title, member(block, "content"));
    return has_type(block, "tool_reference") ? text_part_new(json_text_at(block, "tool_name"))
                                             : NULL;
}

// A chat completion has no flag for a call that failed, so the result says it.
static void add_result(ChatTranslation *translation, const json_t *block) {
    const json_t *content = member(block, "content");
    json_t *parts = json_array();
    if (json_is_true(member(block, "is_error")))
        json_array_append_new(parts, text_part_new("The call failed."));
    if (json_is_string(content))
        json_array_append_new(parts, text_part_new(json_string_value(content)));
    for (size_t i = 0; i < json_array_size(content); i++)
        json_array_append_new(parts, result_part(part_of(json_array_get(content, i))));
    translation_add_result(translation, json_text_at(block, "tool_use_id"), parts);
}

// A block that Reckon did not seal is Anthropic's own, from before the client came here.
static void add_thinking(ChatTranslation *translation, const json_t *block) {
    json_t *opaque = member(block, has_type(block, "thinking") ? "signature" : "data");
    translation_add_reasoning(translation, json_text_at(block, "thinking"),
                              json_string_value(opaque));
    if (json_string_length(opaque) && !members_are_sealed(json_string_value(opaque)))
        translation_add_thinking_block(
            translation, json_pack("{sO sO* sO* sO*}", "type", member(block, "type"), "thinking",
                                   member(block, "thinking"), "signature",
                                   member(block, "signature"), "data", member(block, "data")));
}

// What a tool that Anthropic runs leaves in a history. The text after it says what came of it.
static bool is_of_hosted_tool(const char *type) {
    return g_str_has_suffix(type, "_tool_use") || g_str_has_suffix(type, "_tool_result");
}

// Text and images go in `parts`. False for a block that has no place in a message of that role.
static bool add_block(ChatTranslation *translation, const json_t *block, bool is_assistants,
                      json_t *parts) {
    const char *type = json_text_at(block, "type");
    const json_t *input = member(block, "input");
    if (!type)
        return false;
    if (is_assistants && g_str_equal(type, "tool_use"))
        translation_add_call(translation, json_text_at(block, "id"), json_text_at(block, "name"),
                             input ? json_to_exact_text(input, 0) : g_strdup("{}"));
    else if (is_assistants && text_has_word("thinking redacted_thinking", type))
        add_thinking(translation, block);
    else if (!is_assistants && g_str_equal(type, "tool_result"))
        add_result(translation, block);
    else if (!is_of_hosted_tool(type))
        return json_array_append_new(parts, part_of(block)) == 0;
    return true;
}

static bool add_message(ChatTranslation *translation, const json_t *message, size_t index,
                        Rejection *rejection) {
    const char *role = json_text_at(message, "role");
    const json_t *content = member(message, "content");
    if (!role || !text_has_word("user assistant system", role))
        return INVALID("messages", "messages[%zu] needs a 'role': user, assistant or system",
                       index);
    if (!json_is_string(content) && !json_is_array(content))
        return INVALID("messages", "messages[%zu] needs 'content': a string, or a list of blocks",
                       index);
    g_autoptr(json_t) parts = json_array();
    if (json_is_string(content))
        json_array_append_new(parts, text_part_new(json_string_value(content)));
    for (size_t i = 0; i < json_array_size(content); i++) {
        const char *type = json_text_at(json_array_get(content, i), "type");
        if (!add_block(translation, json_array_get(content, i), g_str_equal(role, "assistant"),
                       parts))
            return UNSUPPORTED("messages",
                               "messages[%zu].content[%zu] is a block of the type '%s' that is "
                               "malformed, or not supported in a message of the %s's",
                               index, i, type ? type : "", role);
    }
    if (json_array_size(parts))
        translation_add_message(translation, role, g_steal_pointer(&parts));
    return true;
}

// Claude Code opens its system prompt with a line for Anthropic's billing. That line changes with
// each request, so no prefix cache would ever match after it.
static bool add_system(ChatTranslation *translation, Rejection *rejection) {
    const json_t *system = member(translation->given, "system");
    g_autoptr(json_t) parts = json_array();
    if (json_string_length(system))
        json_array_append_new(parts, text_part_new(json_string_value(system)));
    bool is_text = !system || json_is_string(system) || json_is_array(system);
    for (size_t i = 0; is_text && i < json_array_size(system); i++) {
        const char *text = json_text_at(json_array_get(system, i), "text");
        is_text = text != NULL;
        if (text && !g_str_has_prefix(text, "x-anthropic-billing-header:"))
            json_array_append_new(parts, text_part_new(text));
    }
    if (json_array_size(parts))
        translation_add_message(translation, "system", g_steal_pointer(&parts));
    return is_text || INVALID("system", "'system' must be a text, or a list of text blocks");
}

static bool add_messages(ChatTranslation *translation, Rejection *rejection) {
    const json_t *messages = member(translation->given, "messages");
    if (!json_array_size(messages))
        return INVALID("messages", "'messages' must be a list of at least one message");
    for (size_t i = 0; i < json_array_size(messages); i++)
        if (!add_message(translation, json_array_get(messages, i), i, rejection))
            return false;
    translation_end_messages(translation);
    return true;
}

// A tool with a type of its own is run by Anthropic, or has a schema that only its models know.
static bool add_tools(ChatTranslation *translation, Rejection *rejection) {
    const json_t *given = member(translation->given, "tools");
    g_autoptr(json_t) tools = json_array();
    if (given && !json_is_array(given))
        return INVALID("tools", "'tools' must be a list");
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *tool = json_array_get(given, i);
        if (json_text_at(tool, "type") && !has_type(tool, "custom"))
            translation_leave_out_tool(translation, json_text_at(tool, "type"));
        else if (text_is_blank(json_text_at(tool, "name")) ||
                 !json_is_object(member(tool, "input_schema")))
            return INVALID("tools", "tools[%zu] needs a 'name' and an 'input_schema'", i);
        else
            json_array_append_new(tools, json_pack("{ss s{sO sO* sO sO*}}", "type", "function",
                                                   "function", "name", member(tool, "name"),
                                                   "description", member(tool, "description"),
                                                   "parameters", member(tool, "input_schema"),
                                                   "strict", member(tool, "strict")));
    }
    translation_set(translation, "tools", json_array_size(tools) ? json_incref(tools) : NULL);
    return true;
}

static bool add_tool_choice(ChatTranslation *translation, Rejection *rejection) {
    const json_t *given = member(translation->given, "tool_choice");
    json_t *choice =
        has_type(given, "auto") || has_type(given, "none") ? json_incref(member(given, "type"))
        : has_type(given, "any")                           ? json_string("required")
        : has_type(given, "tool") && json_text_at(given, "name")
            ? json_pack("{sss{sO}}", "type", "function", "function", "name", member(given, "name"))
            : NULL;
    if (given && !choice)
        return INVALID("tool_choice",
                       "'tool_choice' needs the 'type' auto, any or none, or tool with a 'name'");
    translation_set(translation, "tool_choice", choice);
    if (json_is_true(member(given, "disable_parallel_tool_use")))
        translation_set(translation, "parallel_tool_calls", json_false());
    return true;
}

static bool add_output_config(ChatTranslation *translation, Rejection *rejection) {
    const json_t *config = member(translation->given, "output_config");
    const json_t *format = member(config, "format");
    const char *effort = json_text_at(config, "effort");
    if (!format) // its name while it was a beta
        format = member(translation->given, "output_format");
    if (format && (!has_type(format, "json_schema") || !member(format, "schema")))
        return INVALID("output_config", "'format' needs the 'type' json_schema, and a 'schema'");
    if (format)
        translation_set(translation, "response_format",
                        json_pack("{ss s{ss sO}}", "type", "json_schema", "json_schema", "name",
                                  "answer", "schema", member(format, "schema")));
    if (effort) // few other services know a level above high
        translation_set(translation, "reasoning_effort",
                        json_string(text_has_word("xhigh max", effort) ? "high" : effort));
    return true;
}

static bool translate(ChatTranslation *translation, Rejection *rejection) {
    const json_t *thinking = member(translation->given, "thinking");
    translation_copy_members(
        translation, "model stream temperature top_p top_k max_tokens thinking seed budget store",
        "system messages tools tool_choice stop_sequences output_config output_format");
    translation_set(translation, "stop", json_incref(member(translation->given, "stop_sequences")));
    translation->shows_reasoning = thinking && !has_type(thinking, "disabled") &&
                                   g_strcmp0(json_text_at(thinking, "display"), "omitted") != 0;
    return add_system(translation, rejection) && add_messages(translation, rejection) &&
           add_tools(translation, rejection) && add_tool_choice(translation, rejection) &&
           add_output_config(translation, rejection);
}

// The reply

// The protocol has no place for arguments that are no object. Were they left out, the client would
// run its tool with defaults, so they go in a member that the tool does not take.
static json_t *input_of(const json_t *call) {
    const char *text = json_text_at(member(call, "function"), "arguments");
    g_autoptr(json_t) input = chat_call_arguments(call);
    g_autoptr(json_t) plain = text ? json_loads(text, 0, NULL) : NULL;
    return json_object_size(input) || text_is_blank(text) || json_is_object(plain)
               ? g_steal_pointer(&input)
               : json_pack("{ss}", "INVALID_JSON", text);
}

// A stream begins each block empty, and sends the rest as deltas.
static json_t *block_of(const ReplyBlock *block, bool is_whole) {
    if (block->kind == REPLY_TEXT)
        return json_pack("{ss ss}", "type", "text", "text", block->text->str);
    if (block->kind == REPLY_CALL)
        return json_pack("{ss sO sO so}", "type", "tool_use", "id", member(block->call, "id"),
                         "name", member(member(block->call, "function"), "name"), "input",
                         is_whole ? input_of(block->call) : json_object());
    if (!block->is_shown)
        return json_pack("{ss ss}", "type", "redacted_thinking", "data", block->sealed);
    return json_pack("{ss ss ss}", "type", "thinking", "thinking", block->text->str, "signature",
                     is_whole ? block->sealed : "");
}

static void add_block_delta(const ReplyBlock *block, const char *type, const char *key,
                            const char *text, json_t *events) {
    json_array_append_new(events,
                          json_pack("{ss si s{ss ss}}", "type", "content_block_delta", "index",
                                    block->index, "delta", "type", type, key, text));
}

static void begin_block(Chat *chat, const ReplyBlock *block, json_t *events) {
    json_array_append_new(events, json_pack("{ss si so}", "type", "content_block_start", "index",
                                            block->index, "content_block", block_of(block, false)));
}

static void extend_block(Chat *chat, const ReplyBlock *block, const char *piece, json_t *events) {
    if (block->kind == REPLY_TEXT)
        add_block_delta(block, "text_delta", "text", piece, events);
    else
        add_block_delta(block, "thinking_delta", "thinking", piece, events);
}

static void end_block(Chat *chat, const ReplyBlock *block, json_t *events) {
    if (block->kind == REPLY_CALL) {
        g_autoptr(json_t) input = input_of(block->call);
        g_autofree char *text = json_to_exact_text(input, 0);
        add_block_delta(block, "input_json_delta", "partial_json", text, events);
    } else if (block->kind == REPLY_REASONING && block->is_shown) {
        add_block_delta(block, "signature_delta", "signature", block->sealed, events);
    }
    json_array_append_new(
        events, json_pack("{ss si}", "type", "content_block_stop", "index", block->index));
}

static const BlockWriter block_writer = {begin_block, extend_block, end_block};

// Here `input_tokens` are only those that no cache had a part in.
static json_t *usage_of(ReplyTokens tokens) {
    return json_pack("{sI sI sI sI s{sI}}", "input_tokens",
                     MAX(tokens.prompt - tokens.cache_read - tokens.cache_write, 0),
                     "cache_creation_input_tokens", tokens.cache_write, "cache_read_input_tokens",
                     tokens.cache_read, "output_tokens", tokens.completion, "output_tokens_details",
                     "thinking_tokens", tokens.reasoning);
}

static json_t *stop_of(const ChatMessage *message) {
    static const char *const reasons[] = {[ENDED_WHOLE] = "end_turn",
                                          [ENDED_AT_LIMIT] = "max_tokens",
                                          [ENDED_IN_CALLS] = "tool_use",
                                          [ENDED_BY_FILTER] = "refusal"};
    const char *stop = message->end == ENDED_WHOLE ? message->stop_text : NULL;
    return json_pack("{ss ss?}", "stop_reason", stop ? "stop_sequence" : reasons[message->end],
                     "stop_sequence", stop);
}

static json_t *empty_message(const Chat *chat) {
    return json_pack("{ss ss ss ss s[] sn sn so}", "id", reckon_run_id(chat_first_run(chat)),
                     "type", "message", "role", "assistant", "model", chat->model, "content",
                     "stop_reason", "stop_sequence", "usage", usage_of((ReplyTokens){0}));
}

static json_t *whole(Chat *chat) {
    g_auto(ChatChoice) choice = chat_choice(chat, 0);
    reply_blocks_finish(chat, &block_writer, choice.message, NULL);
    json_t *message = empty_message(chat);
    for (guint i = 0; i < chat->blocks->len; i++)
        json_array_append_new(member(message, "content"), block_of(chat->blocks->pdata[i], true));
    json_object_update_new(message, stop_of(choice.message));
    json_object_set_new(message, "usage", usage_of(chat_usage(chat)));
    json_object_set(message, "reckon", choice.details);
    return message;
}

static void open_stream(Chat *chat, json_t *events) {
    json_array_append_new(
        events, json_pack("{ss so}", "type", "message_start", "message", empty_message(chat)));
}

static void add_delta(Chat *chat, json_t *delta, json_t *events) {
    reply_blocks_add(chat, &block_writer, delta, events);
}

static void ping(Chat *chat, json_t *events) {
    json_array_append_new(events, json_pack("{ss}", "type", "ping"));
}

static void close_stream(Chat *chat, json_t *events) {
    g_auto(ChatChoice) choice = chat_choice(chat, 0);
    reply_blocks_finish(chat, &block_writer, choice.message, events);
    json_array_append_new(events, json_pack("{ss so so sO}", "type", "message_delta", "delta",
                                            stop_of(choice.message), "usage",
                                            usage_of(chat_usage(chat)), "reckon", choice.details));
    json_array_append_new(events, json_pack("{ss}", "type", "message_stop"));
}

static const char *error_type(guint status) {
    static const struct {
        guint status;
        const char *type;
    } types[] = {{401, "authentication_error"}, {403, "permission_error"},
                 {404, "not_found_error"},      {413, "request_too_large"},
                 {429, "rate_limit_error"},     {503, "overloaded_error"},
                 {504, "timeout_error"}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].status == status)
            return types[i].type;
    return status >= 500 ? "api_error" : "invalid_request_error";
}

// This API has no code for a full context. Its clients know one by these first words.
static json_t *error_of(const Rejection *rejection) {
    bool is_too_long = g_str_equal(rejection->code, CODE_CONTEXT_LENGTH);
    g_autofree char *message =
        g_strconcat(is_too_long ? "prompt is too long: " : "", rejection->message, NULL);
    return json_pack("{ss s{ss so}}", "type", "error", "error", "type",
                     error_type(rejection->status), "message", json_text_or_null(message));
}

static void fail_stream(Chat *chat, const Rejection *rejection, json_t *events) {
    json_array_append_new(events, error_of(rejection));
}

static void describe_model(json_t *entry, gint64 created) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(created);
    g_autofree char *date = g_date_time_format_iso8601(time);
    json_object_update_new(entry, json_pack("{ss sO ss ss}", "type", "model", "display_name",
                                            member(entry, "id"), "created_at", date, "lifecycle",
                                            "active"));
}

const Protocol messages_protocol = {
    .path = "/v1/messages",
    .count_path = "/v1/messages/count_tokens",
    .header = "anthropic-version",
    .translate = translate,
    .whole = whole,
    .embeds_arguments = true,
    .error = error_of,
    .describe_model = describe_model,
    .open = open_stream,
    .add = add_delta,
    .keep_alive = ping,
    .close = close_stream,
    .fail = fail_stream,
    .ending = "",
};
