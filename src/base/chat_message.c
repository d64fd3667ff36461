#include "base/chat_message.h"

#include <string.h>

const char *const finish_reasons[] = {"stop", "length", "tool_calls", "content_filter"};

ChatMessage *chat_message_copy(const ChatMessage *message) {
    if (!message)
        return NULL;
    ChatMessage copy = {g_strdup(message->content),      g_strdup(message->reasoning),
                        json_deep_copy(message->calls),  message->end,
                        json_deep_copy(message->opaque), g_strdup(message->stop_text)};
    return g_memdup2(&copy, sizeof copy);
}

void chat_message_free(ChatMessage *message) {
    if (!message)
        return;
    g_free(message->content);
    g_free(message->reasoning);
    json_decref(message->calls);
    json_decref(message->opaque);
    g_free(message->stop_text);
    g_free(message);
}

json_t *chat_message_to_json(const ChatMessage *message, bool with_end) {
    json_t *json =
        json_pack("{ss ss? ss* sO* ss*}", "role", "assistant", "content", message->content,
                  "reasoning_content", message->reasoning, "tool_calls", message->calls,
                  "finish_reason", with_end ? finish_reasons[message->end] : NULL);
    json_object_update_missing(json, message->opaque);
    return json;
}

bool chat_part_is_image(const json_t *part) {
    const char *url = json_text_at(json_object_get(part, "image_url"), "url");
    return g_strcmp0(json_text_at(part, "type"), "image_url") == 0 && url &&
           g_str_has_prefix(url, "data:image/") && strstr(url, ";base64,");
}
