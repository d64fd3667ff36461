// One sequence that the model writes token by token: a think block, if it opens one, and a reply.
//
// Reasoning has an allowance of its own. When that is used up, or is 0 as thinking is off, the
// block is closed for the model, which then replies from what it has. Markers that open the block,
// and those written for the model, count as no tokens.
#pragma once

#include "model/local/prompt_tokens.h"
#include "model/local/reordering.h"
#include "model/local/token_tree.h"

typedef struct {
    Cursor *cursor;
    const LocalModel *model;
    const Request *request; // unless it wants text, only the think block is written
    struct llama_sampler *sampler;
    GString *text, *reasoning;
    ThinkScan scan;
    Watching watching;
    struct llama_sampler *grammar; // for the reply; may be NULL
    Reordering *reordering;        // likewise
    guint allowance;
    guint reasoning_tokens, reply_tokens;
    Finish finish; // FINISH_MISSING until it is over
} Generation;

// For sample `index`. The cursor holds the prompt, and must outlive it. It may be over at once.
Generation *generation_new(const LocalModel *model, const Request *request, guint index,
                           const PromptTokens *prompt, Cursor *cursor);
void generation_free(Generation *generation);

// Adds the next token, from the logits after the cursor's last.
void generation_advance(Generation *generation, const float *logits);
