// Fills libllama's batches so that a token shared by several sequences is evaluated once.
//
// The cache mirrors the attention memory as a tree of tokens. Each of libllama's sequence ids is
// a slot that holds one path from the root. A finished sequence leaves its path for later ones.
#pragma once

#include "model/local/weights.h"

typedef struct PrefixCache PrefixCache;

// A sequence that wants the logits after its last token.
typedef struct {
    GArray *tokens; // llama_token; may grow between batches
    bool will_grow; // if not, it can read another sequence's logits and needs no slot of its own
    int slot;       // -1 while it has none
    int output;     // its row in the batch just placed, or -1
} Cursor;

typedef enum { DECODED, DECODE_AGAIN, DECODE_FAILED } Decoded;

PrefixCache *prefix_cache_new(const Weights *weights);
void prefix_cache_free(PrefixCache *cache);

// Adds as many of the cursor's tokens to the next batch as fit. Returns how many were new.
guint prefix_cache_place(PrefixCache *cache, Cursor *cursor);

bool prefix_cache_batch_is_empty(const PrefixCache *cache);

// Evaluates the batch. After any other result than DECODED the cache is empty, and each cursor
// has lost its slot and output.
Decoded prefix_cache_decode(PrefixCache *cache);

// Gives up the cursor's slot, between batches. Its first `kept` tokens stay for others to reuse.
void prefix_cache_release(PrefixCache *cache, Cursor *cursor, guint kept);
