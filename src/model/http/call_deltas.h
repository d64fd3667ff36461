// The tool calls of one reply, which a stream brings in pieces.
#pragma once

#include "base/json.h"

typedef struct {
    GArray *calls; // NULL until there is one
    gsize bytes;   // of their arguments
} CallDeltas;

// Takes a whole call or a piece of one, as a chat completion has it.
void call_deltas_add(CallDeltas *deltas, json_t *piece);
// The calls, as a new list.
json_t *call_deltas_join(const CallDeltas *deltas);
void call_deltas_clear(CallDeltas *deltas);
