// Some services want members of their last reply back on the next turn: its reasoning, signatures,
// and others that Reckon knows nothing of. A chat completion has room for any member. For the other
// protocols they are packed into one string, which goes where clients return an opaque one, so the
// server keeps no state. The string is encoded and not encrypted: it holds only what the same
// client would get from /v1/chat/completions.
#pragma once

#include "base/chat_message.h"

// Whether the message has anything to send back besides its text, its calls, and reasoning that the
// client was `shown` and will return by itself. `shown` may be NULL.
bool members_need_sealing(const ChatMessage *message, const char *shown);
// Packs that. A NULL message gives a string that holds nothing.
char *members_seal(const ChatMessage *message, const char *shown);

// Whether Reckon made the string, which may be NULL.
bool members_are_sealed(const char *text);

typedef struct {
    json_t *of_message; // an object
    json_t *of_calls;   // an object of objects, by each call's id
} UnsealedMembers;

// Both are NULL for a string that is NULL, another server's, or damaged. That is no error, as the
// string stays in the client's history, and a refusal would end the chat for good.
UnsealedMembers members_unseal(const char *text);
void unsealed_members_clear(UnsealedMembers *members);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UnsealedMembers, unsealed_members_clear)
