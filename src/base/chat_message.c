#include "base/chat_message.h"

const char *const finish_reasons[] = {"stop", "length", "tool_calls", "content_filter"};

ChatMessage *chat_message_copy(const ChatMessage *message) {
    if (!message)
        return NULL;
    ChatMessage copy = {g_strdup(message->content), g_strdup(message->reasoning),
                        json_deep_copy(message->calls), message->end,
                        json_deep_copy(message->opaque)};
    return g_memdup2(&copy, sizeof copy);
}

void chat_message_free(ChatMessage *message) {
    if (!message)
        return;
    g_free(message->content);
    g_free(message->reasoning);
    json_decref(message->calls);
    json_decref(message->opaque);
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
