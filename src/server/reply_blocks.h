// A reply as a list of blocks, for the protocols that send it so: its reasoning, its text, and each
// of its calls. This decides which blocks there are and in what order; a protocol only spells them.
#pragma once

#include "server/chat_request.h"

typedef enum { REPLY_REASONING, REPLY_TEXT, REPLY_CALL } ReplyBlockKind;

typedef struct {
    ReplyBlockKind kind;
    int index;
    GString *text; // of the reasoning that is shown, or of the reply; so far, in a stream
    bool is_shown; // false for reasoning that only carries sealed members
    char *sealed;  // of reasoning; if it is shown, NULL until its end
    json_t *call;  // in a chat completion's form
    bool is_cut;   // the reply ended early, in this block
} ReplyBlock;

// The functions append to the list `events`. `extend` gets only texts, and none that is empty.
typedef struct {
    void (*begin)(Chat *chat, const ReplyBlock *block, json_t *events);
    void (*extend)(Chat *chat, const ReplyBlock *block, const char *piece, json_t *events);
    void (*end)(Chat *chat, const ReplyBlock *block, json_t *events);
    // Whether its clients expect reasoning that they did not ask for, even last in a reply. If not,
    // they get sealed members that way only ahead of calls, which is where services insist on them.
    bool seals_every_reply;
} BlockWriter;

// Passes on a chat completion's delta.
void reply_blocks_add(Chat *chat, const BlockWriter *writer, const json_t *delta, json_t *events);
// Adds all of the message that no delta has brought, which completes the chat's `blocks`. `events`
// is NULL for a reply that is not streamed.
void reply_blocks_finish(Chat *chat, const BlockWriter *writer, const ChatMessage *message,
                         json_t *events);
