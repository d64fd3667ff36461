// One sequence that the model writes token by token: a think block, if it opens one, and a reply.
//
// Reasoning has an allowance of its own. When that is used up, or is 0 as thinking is off, the
// block is closed for the model, which then replies from what it has. Markers that open the block,
// and those written for the model, count as no tokens.
#pragma once

#include "model/local/permutation_grammar.h"
#include "model/local/prompt_tokens.h"
#include "model/local/speculative_tokens.h"

typedef struct {
    Sequence *sequence;
    const LocalModel *model;
    const Request *request; // unless it wants text, only the think block is written
    struct llama_sampler *sampler;
    GString *text, *reasoning;
    ThinkScan scan;
    Watching watching;
    bool may_call;                 // the reply may be a tool call in the model's own syntax
    struct llama_sampler *grammar; // for the reply; may be NULL
    Reordering *reordering;        // likewise
    Guess guess;
    guint allowance;
    guint reasoning_tokens, reply_tokens;
    Finish finish; // FINISH_MISSING until it is over
} Generation;

// For sample `index`. The sequence holds the prompt, and must outlive it. The grammar, which may be
// NULL, is copied. It may be over at once.
Generation *generation_new(const LocalModel *model, const Request *request, guint index,
                           const PromptTokens *prompt, const struct llama_sampler *grammar,
                           Sequence *sequence);
void generation_free(Generation *generation);

// Makes a new guess, and returns how much of it to decode in a batch that has that many rows.
guint generation_guess(Generation *generation, int rows);

// Draws the next token from the logits after the sequence's last. Several generations may do so at
// once.
llama_token generation_draw(Generation *generation, const float *logits);

// Adds the token that was drawn.
void generation_advance(Generation *generation, llama_token token);
