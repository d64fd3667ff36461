// A model's reply in a chat, as the chat's client gets it.
#pragma once

#include "base/json.h"

typedef enum { ENDED_WHOLE, ENDED_AT_LIMIT, ENDED_IN_CALLS, ENDED_BY_FILTER } ChatEnd;
extern const char *const finish_reasons[]; // by ChatEnd

typedef struct {
    char *content;   // NULL when it only calls tools
    char *reasoning; // may be NULL
    json_t *calls;   // the list of its tool calls, in OpenAI's form; or NULL
    ChatEnd end;
    // An object of the other members that the service gave the message, and may want back on the
    // next turn, such as `reasoning_details` or `thinking_blocks`; or NULL.
    json_t *opaque;
    char *stop_text; // the client's that ended it, where that is known; or NULL
} ChatMessage;

// Shares nothing with the original. NULL for NULL.
ChatMessage *chat_message_copy(const ChatMessage *message);
void chat_message_free(ChatMessage *message);

// The assistant's message of a chat completion, with its finish reason if that is wanted.
json_t *chat_message_to_json(const ChatMessage *message, bool with_end);

// Whether a part of a message's content is an image that holds its own data. One that is given by
// its address would have the model's service fetch whatever a client names.
bool chat_part_is_image(const json_t *part);
// What a model reads in place of a part that it cannot be given.
#define CHAT_PART_LEFT_OUT "[An image or file was here, which this model cannot be shown.]"
