#include "model/chat/chat_body.h"

#include "base/chat_message.h"
#include "base/error.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"

json_t *chat_member(const ChatBody *body, const char *name) {
    json_t *value = json_object_get(body->members, name);
    return json_is_null(value) ? NULL : value;
}

json_t *function_member(const json_t *holder, const char *name) {
    return json_object_get(json_object_get(holder, "function"), name);
}

const char *function_name(const json_t *holder) {
    return json_string_value(function_member(holder, "name"));
}

json_t *tools_find(const json_t *tools, const char *name) {
    for (size_t i = 0; name && i < json_array_size(tools); i++)
        if (g_strcmp0(function_name(json_array_get(tools, i)), name) == 0)
            return json_array_get(tools, i);
    return NULL;
}

json_t *call_arguments(const json_t *call) {
    json_t *given = function_member(call, "arguments");
    if (json_is_string(given))
        return json_load_arguments(json_string_value(given));
    return json_is_object(given) ? json_incref(given) : json_object();
}

bool chat_has_strict_tool(const ChatBody *body) {
    const json_t *tools = chat_member(body, "tools");
    for (size_t i = 0; i < json_array_size(tools); i++)
        if (json_is_true(function_member(json_array_get(tools, i), "strict")))
            return true;
    return false;
}

json_t *call_new(const char *id, const char *name, char *arguments) {
    g_autofree char *text = arguments;
    return json_pack("{ss ss s{so so}}", "id", id ? id : "", "type", "function", "function", "name",
                     json_text_or_null(name ? name : ""), "arguments", json_text_or_null(text));
}

// NULL for a part that holds no text. An assistant's may be a refusal.
static json_t *text_of_part(const json_t *part) {
    const char *type = json_text_at(part, "type");
    json_t *text = type && text_has_word("text refusal", type) ? json_object_get(part, type) : NULL;
    return json_is_string(text) ? text : NULL;
}

char *chat_message_text(const json_t *message) {
    const json_t *content = json_object_get(message, "content");
    GString *text = g_string_new(json_string_value(content));
    for (size_t i = 0; i < json_array_size(content); i++) {
        const char *words = json_string_value(text_of_part(json_array_get(content, i)));
        g_string_append(g_string_append(text, i ? "\n" : ""), words ? words : CHAT_PART_LEFT_OUT);
    }
    return g_string_free(text, FALSE);
}

bool chat_message_has_image(const json_t *message) {
    const json_t *content = json_object_get(message, "content");
    for (size_t i = 0; i < json_array_size(content); i++)
        if (chat_part_is_image(json_array_get(content, i)))
            return true;
    return false;
}

bool chat_has_image_from(const ChatBody *body, const char *role) {
    const json_t *messages = chat_member(body, "messages");
    for (size_t i = 0; i < json_array_size(messages); i++)
        if (g_str_equal(json_text_at(json_array_get(messages, i), "role"), role) &&
            chat_message_has_image(json_array_get(messages, i)))
            return true;
    return false;
}

static bool check_message(const json_t *message, size_t index, GError **error) {
    const char *role = json_text_at(message, "role");
    const json_t *content = json_object_get(message, "content");
    const json_t *calls = json_object_get(message, "tool_calls");
    if (!role || !text_has_word("system developer user assistant tool", role))
        return fail(error, ERROR_USAGE,
                    "messages[%zu] needs a 'role': system, developer, user, assistant or tool",
                    index);
    for (size_t i = 0; i < json_array_size(content); i++)
        if (!text_of_part(json_array_get(content, i)) &&
            !(text_has_word("user tool", role) && chat_part_is_image(json_array_get(content, i))))
            return fail(
                error, ERROR_USAGE,
                "messages[%zu] has a part that is not text, nor a user's or a tool's image as base64 data, which is not supported",
                index);
    bool is_absent = !content || json_is_null(content);
    if (is_absent ? !g_str_equal(role, "assistant")
                  : !json_is_string(content) && !json_is_array(content))
        return fail(error, ERROR_USAGE,
                    "messages[%zu] needs 'content': a string, or a list of text parts", index);
    for (size_t i = 0; i < json_array_size(calls); i++)
        if (!function_name(json_array_get(calls, i)) ||
            !json_text_at(json_array_get(calls, i), "id"))
            return fail(error, ERROR_USAGE,
                        "messages[%zu].tool_calls[%zu] needs an 'id' and a function's 'name'",
                        index, i);
    return !g_str_equal(role, "tool") || json_text_at(message, "tool_call_id") ||
           fail(error, ERROR_USAGE, "messages[%zu] needs the 'tool_call_id' that it answers",
                index);
}

static bool check_messages(const json_t *messages, GError **error) {
    if (!json_array_size(messages) || json_array_size(messages) > LIMIT_REQUEST_MESSAGES)
        return fail(error, ERROR_USAGE, "'messages' must be a list of 1 to %d messages",
                    LIMIT_REQUEST_MESSAGES);
    for (size_t i = 0; i < json_array_size(messages); i++)
        if (!check_message(json_array_get(messages, i), i, error))
            return false;
    return true;
}

// Other kinds of tool have the service fetch or run something.
static bool check_tools(const json_t *tools, GError **error) {
    if (tools && (!json_is_array(tools) || json_array_size(tools) > LIMIT_TOOLS))
        return fail(error, ERROR_USAGE, "'tools' must be a list of at most %d", LIMIT_TOOLS);
    for (size_t i = 0; i < json_array_size(tools); i++) {
        const char *type = json_text_at(json_array_get(tools, i), "type");
        if (type && !g_str_equal(type, "function"))
            return fail(error, ERROR_USAGE,
                        "tools[%zu] has the type '%s', which is not supported; only functions are",
                        i, type);
        if (!type || text_is_blank(function_name(json_array_get(tools, i))))
            return fail(error, ERROR_USAGE,
                        "tools[%zu] needs the 'type' function, and a 'function' with a 'name'", i);
    }
    return true;
}

static char *schema_of_calls(const json_t *tools) {
    json_t *each = json_array();
    g_autoptr(json_t) schema = json_pack("{so}", "anyOf", each);
    for (size_t i = 0; i < json_array_size(tools); i++) {
        const json_t *tool = json_array_get(tools, i);
        json_t *parameters = function_member(tool, "parameters");
        json_array_append_new(
            each, json_pack("{ss s{s{ss} so} s[ss]}", "type", "object", "properties", "name",
                            "const", function_name(tool), "arguments",
                            json_is_object(parameters) ? json_incref(parameters)
                                                       : json_pack("{ss}", "type", "object"),
                            "required", "name", "arguments"));
        // A reference in the parameters is now read from the root of all of them.
        if (json_object_get(parameters, "$defs") && !json_object_get(schema, "$defs"))
            json_object_set_new(schema, "$defs", json_object());
        json_object_update(json_object_get(schema, "$defs"), json_object_get(parameters, "$defs"));
    }
    return json_to_exact_text(schema, 0);
}

// Few services know `allowed_tools`, so it becomes a shorter list and a plain choice.
static bool keep_allowed_tools(ChatBody *body, GError **error) {
    const json_t *allowed = json_object_get(chat_member(body, "tool_choice"), "allowed_tools");
    const json_t *listed = json_object_get(allowed, "tools");
    if (!allowed)
        return true;
    if (!json_text_at(allowed, "mode") || !json_is_array(listed) ||
        json_array_size(listed) > LIMIT_TOOLS)
        return fail(error, ERROR_USAGE, "'allowed_tools' needs a 'mode' and a list of 'tools'");
    g_autoptr(json_t) kept = json_array();
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *name = function_name(json_array_get(listed, i));
        json_t *tool = tools_find(chat_member(body, "tools"), name);
        if (!tool)
            return fail(error, ERROR_USAGE, "allowed_tools.tools[%zu] is no function of 'tools'",
                        i);
        if (!tools_find(kept, name))
            json_array_append(kept, tool);
    }
    json_object_set(body->members, "tools", kept);
    json_object_set(body->members, "tool_choice", json_object_get(allowed, "mode"));
    return true;
}

static bool read_tool_choice(ChatBody *body, GError **error) {
    if (!keep_allowed_tools(body, error))
        return false;
    json_t *tools = chat_member(body, "tools");
    const json_t *choice = chat_member(body, "tool_choice");
    const char *word = choice ? json_string_value(choice) : "auto";
    json_t *named = tools_find(tools, function_name(choice));
    if (word ? !text_has_word("none auto required", word) : !named)
        return fail(error, ERROR_USAGE,
                    "'tool_choice' must be none, auto, required or a function of 'tools'");
    if (json_array_size(tools) && g_strcmp0(word, "none") != 0)
        body->tools = named ? json_pack("[O]", named) : json_incref(tools);
    body->must_call = named || g_str_equal(word, "required");
    body->call_schema = body->must_call ? schema_of_calls(body->tools) : NULL;
    return !body->must_call || body->tools ||
           fail(error, ERROR_USAGE, "'tool_choice' is required, and there are no 'tools'");
}

json_t *chat_reply_schema(const ChatBody *body) {
    const json_t *format = chat_member(body, "response_format");
    const char *type = json_text_at(format, "type");
    if (g_strcmp0(type, "json_object") == 0)
        return json_pack("{ss}", "type", "object");
    return g_strcmp0(type, "json_schema") == 0
               ? json_incref(json_object_get(json_object_get(format, "json_schema"), "schema"))
               : NULL;
}

static bool check_format(const ChatBody *body, GError **error) {
    const json_t *format = chat_member(body, "response_format");
    g_autoptr(json_t) schema = chat_reply_schema(body);
    return !format || schema || g_strcmp0(json_text_at(format, "type"), "text") == 0 ||
           fail(error, ERROR_USAGE,
                "'response_format' must be text, json_object, or json_schema with a 'schema'");
}

ChatBody *chat_body_new(json_t *members, GError **error) {
    g_autoptr(ChatBody) body = g_new(ChatBody, 1);
    *body = (ChatBody){json_incref(members)};
    const char *invalid = !check_messages(chat_member(body, "messages"), error) ? "messages"
                          : !check_tools(chat_member(body, "tools"), error)     ? "tools"
                          : !read_tool_choice(body, error)                      ? "tool_choice"
                          : !check_format(body, error)                          ? "response_format"
                                                                                : NULL;
    if (invalid) {
        error_set_subject(error, invalid);
        return NULL;
    }
    body->text = json_to_text(members, 0);
    return g_steal_pointer(&body);
}

void chat_body_free(ChatBody *body) {
    if (!body)
        return;
    json_decref(body->members);
    json_decref(body->tools);
    g_free(body->text);
    g_free(body->call_schema);
    g_free(body);
}
