// Passes the only reply of a run on while it is being written.
#pragma once

#include "model/backend.h"
#include "model/reasoning.h"

// Zeroed at first.
typedef struct {
    gsize text, reasoning; // bytes that have been passed on
} Relay;

// Call it whenever either has grown, after reasoning_scan. It holds back what may yet turn out to
// be a stop text or half a character, and with `may_call` a tool call. Returns a chat completion's
// delta as JSON, or NULL when there is nothing new.
char *relay_advance(Relay *relay, const Request *request, const ThinkScan *scan,
                    const GString *text, const GString *reasoning, bool may_call);
