// What a model thinks before it replies: how it is marked, and how many tokens it may take.
#pragma once

#include "model/request.h"

enum { REASONING_ALLOWANCE = 4096 };

// Less probability than this on all labels together says nothing about which is meant.
#define LEAST_LABEL_MASS 1e-3

// How a family of models marks its think block.
typedef struct {
    const char *open, *close;
    const char *before_reply; // what follows `close`
    bool is_required;         // the model writes no reply without the block
    // Where `before_reply` commits the model to words: the start of it that a tool call has too.
    const char *before_call;
} ThinkMarkers;

extern const ThinkMarkers
    think_markers[]; // the commonest first; ends with one whose `open` is NULL

// "off", "on" or a number of tokens.
bool think_parse(const char *text, Think *think);

// The tokens that reasoning may take on top of the reply's limit. `has_run_out` says that reasoning
// has used up a limit of this model before.
guint reasoning_allowance(const Request *request, bool has_run_out);

// Sets a think block at the start of a reply apart, as the reply arrives.
typedef struct {
    const ThinkMarkers *markers; // of the block, once one is open
    bool is_past;                // the block is closed, or there is none
} ThinkScan;

// Call it whenever `text` has grown. Moves what is reasoning from there to `reasoning`, and returns
// whether the rest is known to be the reply.
bool reasoning_scan(ThinkScan *scan, GString *text, GString *reasoning);

// The same, once the text is whole. A block that is never closed takes all of it. A closing marker
// alone counts too, as a chat template may have opened the block.
void reasoning_finish(ThinkScan *scan, GString *text, GString *reasoning);

// Passes the only reply of a run on while it is being written.
typedef struct {
    gsize text, reasoning; // bytes that have been passed on; zero at first
} Relay;

// Call it whenever either has grown, after reasoning_scan. It holds back what may yet turn out to
// be a stop text, half a character or a tool call. Returns a chat completion's
// delta as JSON, or NULL when there is nothing new.
char *relay_advance(Relay *relay, const Request *request, const ThinkScan *scan,
                    const GString *text, const GString *reasoning);

// An estimate, by their bytes, of how many of a reply's tokens were reasoning.
gint64 reasoning_share(gint64 tokens, gsize reasoning_bytes, gsize reply_bytes);
