// What a request's searches have come to, in the terms of a chat completion.
#pragma once

#include "server/chat_request.h"

// The outcome of one of a request's searches.
typedef struct {
    ChatMessage *message;
    json_t *details; // what the client gets as "reckon"
} ChatChoice;

ChatChoice chat_choice(const Chat *chat, guint index);
void chat_choice_clear(ChatChoice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChatChoice, chat_choice_clear)

// What a plain call for the same reply would have used, since clients judge by this how full their
// context is. With several choices, the prompt counts once.
ReplyTokens chat_usage(const Chat *chat);

// A call's arguments as a new object, which is empty if they are not one. What Jansson cannot hold
// is marked, for json_to_exact_text.
json_t *chat_call_arguments(const json_t *call);

// What is left of a text, which may be NULL, once its start has been sent.
const char *unsent_part(const char *text, const GString *sent);
