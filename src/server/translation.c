#include "server/translation.h"

#include "base/text.h"
#include "server/sealed_members.h"

ChatTranslation translation_new(json_t *given) {
    return (ChatTranslation){.given = json_incref(given),
                             .body = json_pack("{s[]}", "messages"),
                             .ignored = json_array(),
                             .tool_origins = json_object(),
                             .call_members = json_object()};
}

void translation_clear(ChatTranslation *translation) {
    json_decref(translation->given);
    json_decref(translation->body);
    json_decref(translation->ignored);
    json_decref(translation->tool_origins);
    json_decref(translation->call_members);
}

void translation_copy_members(ChatTranslation *translation, const char *same,
                              const char *translated) {
    const char *name;
    json_t *value;
    json_object_foreach(translation->given, name, value) {
        if (text_has_word(same, name))
            json_object_set(translation->body, name, value);
        else if (asks_for_something(value) && !text_has_word(translated, name))
            json_append_printf(translation->ignored, "%s", name);
    }
}

void translation_set(ChatTranslation *translation, const char *name, json_t *value) {
    if (value)
        json_object_set_new(translation->body, name, value);
}

void translation_leave_out_tool(ChatTranslation *translation, const char *type) {
    json_append_printf(translation->ignored, "tools.%s", type);
}

bool has_type(const json_t *holder, const char *type) {
    return g_strcmp0(json_text_at(holder, "type"), type) == 0;
}

json_t *text_part_new(const char *text) {
    return json_pack("{ssss}", "type", "text", "text", text ? text : "");
}

json_t *image_part_new(const char *url) {
    return json_pack("{sss{ss*}}", "type", "image_url", "image_url", "url", url);
}

json_t *result_part(json_t *part) {
    if (member(part, "text") || chat_part_is_image(part))
        return part;
    json_decref(part);
    return text_part_new(CHAT_PART_LEFT_OUT);
}

// Every service takes a string, so the parts stay a list only where one is no text.
static json_t *content_of(json_t *parts) {
    g_autoptr(json_t) owned = parts;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *words = member(json_array_get(parts, i), "text");
        if (!words)
            return g_steal_pointer(&owned);
        json_append_string(g_string_append(text, i ? "\n" : ""), words);
    }
    return json_stringn_nocheck(text->str, text->len);
}

static json_t *messages_of(const ChatTranslation *translation) {
    return member(translation->body, "messages");
}

static json_t *open_assistant(ChatTranslation *translation) {
    if (!translation->assistant) {
        translation->assistant = json_pack("{sssn}", "role", "assistant", "content");
        json_array_append_new(messages_of(translation), translation->assistant);
    }
    return translation->assistant;
}

static void restore_call(ChatTranslation *translation, json_t *call) {
    const char *id = json_text_at(call, "id");
    if (!id)
        return;
    json_object_update_missing(call, member(translation->call_members, id));
    json_object_del(translation->call_members, id);
}

// A turn that was interrupted may have nothing but reasoning, and services refuse such a message.
static void close_assistant(ChatTranslation *translation) {
    const json_t *message = g_steal_pointer(&translation->assistant);
    json_t *messages = messages_of(translation);
    for (size_t i = 0; i < json_array_size(member(message, "tool_calls")); i++)
        restore_call(translation, json_array_get(member(message, "tool_calls"), i));
    if (message && !member(message, "content") && !member(message, "tool_calls"))
        json_array_remove(messages, json_array_size(messages) - 1);
}

static void append_to_list(json_t *message, const char *name, json_t *entry) {
    if (!json_is_array(member(message, name)))
        json_object_set_new(message, name, json_array());
    json_array_append_new(member(message, name), entry);
}

void translation_add_message(ChatTranslation *translation, const char *role, json_t *parts) {
    if (g_strcmp0(role, "assistant") != 0) {
        close_assistant(translation);
        json_array_append_new(messages_of(translation),
                              json_pack("{ss*so}", "role", role, "content", content_of(parts)));
        return;
    }
    for (size_t i = 0; i < json_array_size(parts); i++)
        append_to_list(open_assistant(translation), "content",
                       json_incref(json_array_get(parts, i)));
    json_decref(parts);
}

// Services want results straight after their calls, and agents put remarks in between.
void translation_add_result(ChatTranslation *translation, const char *id, json_t *parts) {
    close_assistant(translation);
    json_t *messages = messages_of(translation);
    size_t index =
        translation->next_result ? translation->next_result++ : json_array_size(messages);
    json_array_insert_new(
        messages, index,
        json_pack("{ssss*so}", "role", "tool", "tool_call_id", id, "content", content_of(parts)));
}

void translation_add_call(ChatTranslation *translation, const char *id, const char *name,
                          char *arguments) {
    json_t *call = json_pack("{ss* ss s{ss* ss*}}", "id", id, "type", "function", "function",
                             "name", name, "arguments", arguments);
    g_free(arguments);
    append_to_list(open_assistant(translation), "tool_calls", call);
    translation->next_result = json_array_size(messages_of(translation));
}

void translation_add_reasoning(ChatTranslation *translation, const char *text, const char *sealed) {
    g_auto(UnsealedMembers) unsealed = members_unseal(sealed);
    if (!text_is_blank(text) &&
        !json_is_string(member(translation->assistant, "reasoning_content")))
        append_to_list(open_assistant(translation), "reasoning_content", text_part_new(text));
    if (json_object_size(unsealed.of_message))
        json_object_update(open_assistant(translation), unsealed.of_message);
    json_object_update(translation->call_members, unsealed.of_calls);
}

void translation_add_thinking_block(ChatTranslation *translation, json_t *block) {
    append_to_list(open_assistant(translation), "thinking_blocks", block);
}

// The assistant's texts are collected as parts, so that many small items take no quadratic time.
static void join_parts(json_t *message, const char *name) {
    if (json_is_array(member(message, name)))
        json_object_set_new(message, name, content_of(json_incref(member(message, name))));
}

void translation_end_messages(ChatTranslation *translation) {
    close_assistant(translation);
    const json_t *messages = messages_of(translation);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        join_parts(json_array_get(messages, i), "content");
        join_parts(json_array_get(messages, i), "reasoning_content");
    }
}
