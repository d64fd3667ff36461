// The parts of a reply's message that a stream brings in pieces: its tool calls, and the members
// that only its service understands.
#pragma once

#include "base/json.h"

typedef struct {
    GArray *calls;  // NULL until there is one
    json_t *opaque; // a list of the pieces of those members; likewise
    gsize bytes;    // of all that it holds
    gsize argument_bytes;
} MessageDeltas;

// Adds a whole call or a piece of one, as a chat completion has it.
void message_deltas_add_call(MessageDeltas *deltas, json_t *piece);
// Adds those members of a message, or of a delta of one, that are not read in any other way.
void message_deltas_add_opaque(MessageDeltas *deltas, json_t *message);

// The list of calls, which may be empty. Those that came with no id of their own have "".
json_t *message_deltas_calls(const MessageDeltas *deltas);
// The object of opaque members, or NULL.
json_t *message_deltas_opaque(const MessageDeltas *deltas);

void message_deltas_clear(MessageDeltas *deltas);
