// A client's chat as plain turns, for a model that does not take it as it came.
#include "model/chat/chat_body.h"

#include "base/json_exact.h"
#include "base/text.h"

#define MUST_CALL "You must call a function now."

static void append_paragraph(GString *text, const char *paragraph) {
    if (paragraph && *paragraph)
        g_string_append(g_string_append(text, text->len ? "\n\n" : ""), paragraph);
}

char *chat_schema_note(const ChatBody *body) {
    g_autoptr(json_t) schema = chat_reply_schema(body);
    g_autofree char *text = schema ? json_to_exact_text(schema, 0) : NULL;
    return text ? g_strconcat("Give your answer as JSON alone, which fits this JSON Schema: ", text,
                              NULL)
                : NULL;
}

char *chat_call_note(const ChatBody *body) {
    const char *name = function_name(chat_member(body, "tool_choice"));
    return name ? g_strdup_printf("You must call the function %s now.", name) : g_strdup(MUST_CALL);
}

static void append_tools(GString *text, const ChatBody *body) {
    append_paragraph(text, "You can call these functions:");
    for (size_t i = 0; i < json_array_size(body->tools); i++) {
        g_autofree char *function =
            json_to_exact_text(json_object_get(json_array_get(body->tools, i), "function"), 0);
        g_string_append(g_string_append_c(text, '\n'), function);
    }
    append_paragraph(text,
                     "To call one, reply in exactly this form:\n<tool_call>{\"name\": "
                     "\"function_name\", \"arguments\": {\"parameter\": \"value\"}}</tool_call>\n");
    g_string_append(text,
                    body->must_call ? MUST_CALL : "If no function can help, answer in words.");
}

static bool is_system(const json_t *message) {
    return text_has_word("system developer", json_text_at(message, "role"));
}

static json_t *system_turn(const ChatBody *body, ToolSupport support) {
    const json_t *messages = chat_member(body, "messages");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        g_autofree char *own = is_system(message) ? chat_message_text(message) : NULL;
        append_paragraph(text, own);
    }
    if (body->tools && !support.tools)
        append_tools(text, body);
    g_autofree char *note = chat_schema_note(body);
    append_paragraph(text, note);
    return text->len ? json_pack("{ssss}", "role", "system", "content", text->str) : NULL;
}

static json_t *with_objects(const json_t *calls, json_t *names) {
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        json_object_set(names, json_text_at(call, "id"), function_member(call, "name"));
        json_array_append_new(list,
                              json_pack("{ss ss s{ss so}}", "id", json_text_at(call, "id"), "type",
                                        "function", "function", "name", function_name(call),
                                        "arguments", call_arguments(call)));
    }
    return list;
}

static void append_calls(GString *text, const json_t *calls) {
    for (size_t i = 0; i < json_array_size(calls); i++) {
        g_autofree char *call =
            json_to_exact_text(json_object_get(json_array_get(calls, i), "function"), 0);
        g_string_append_printf(text, "%s<tool_call>%s</tool_call>", text->len ? "\n" : "", call);
    }
}

// `names` has the function of each call so far, by its id.
static json_t *turn_of(const json_t *message, ToolSupport support, json_t *names) {
    const char *role = json_text_at(message, "role");
    const char *id = g_str_equal(role, "tool") ? json_text_at(message, "tool_call_id") : NULL;
    g_autofree char *own = chat_message_text(message);
    g_autoptr(json_t) calls = with_objects(json_object_get(message, "tool_calls"), names);
    if (support.calls)
        return json_pack("{ss ss sO* ss* sO*}", "role", role, "content", own, "tool_calls",
                         json_array_size(calls) ? calls : NULL, "tool_call_id", id, "name",
                         id ? json_object_get(names, id) : NULL);
    g_autoptr(GString) text = g_string_new(own);
    if (id)
        g_string_printf(text, "<tool_response>%s</tool_response>", own);
    append_calls(text, calls);
    return json_pack("{ssss}", "role", id ? "user" : role, "content", text->str);
}

static bool continues(const json_t *last, const json_t *turn) {
    return json_equal(json_object_get(last, "role"), json_object_get(turn, "role")) &&
           !json_object_get(last, "thinking_blocks") && !json_object_get(last, "tool_calls") &&
           !json_object_get(last, "tool_call_id") && !json_object_get(last, "parts") &&
           !json_object_get(turn, "parts");
}

json_t *chat_turns(const ChatBody *body, ToolSupport support) {
    const json_t *messages = chat_member(body, "messages");
    json_t *turns = json_pack("[o*]", system_turn(body, support));
    g_autoptr(json_t) names = json_object();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) open = NULL;
    for (size_t i = 0; i <= json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        if (message && is_system(message))
            continue;
        json_t *turn = message ? turn_of(message, support, names) : NULL;
        json_t *blocks =
            support.thinking_blocks ? json_object_get(message, "thinking_blocks") : NULL;
        if (json_array_size(blocks) && g_str_equal(json_text_at(turn, "role"), "assistant"))
            json_object_set(turn, "thinking_blocks", blocks);
        bool is_result = g_strcmp0(json_text_at(message, "role"), "tool") == 0;
        if ((is_result ? support.tools_images && support.calls : support.users_images) &&
            chat_message_has_image(message))
            json_object_set(turn, "parts", json_object_get(message, "content"));
        if (open && !continues(open, turn)) {
            json_object_set_new(open, "content", json_string(text->str));
            json_array_append(turns, open);
            g_string_truncate(text, 0);
        }
        append_paragraph(text, json_text_at(turn, "content"));
        json_decref(open);
        open = turn;
    }
    return turns;
}
