// Draws a sequence's next token from the model's logits.
#pragma once

#include "model/local/local_model.h"

// For sample `index` of the request. The caller has it accept each token that is then written.
struct llama_sampler *sampler_new(const LocalModel *model, const Request *request, guint index,
                                  const GArray *prompt);

llama_token sampler_draw(struct llama_sampler *sampler, const LocalModel *model,
                         const float *logits);
// Holds a reply to the request's schema, or to JSON if that has no grammar. NULL without a schema.
struct llama_sampler *grammar_new(const LocalModel *model, const Request *request);
// Draws only what the grammar allows. The caller moves that on.
llama_token sampler_draw_within(struct llama_sampler *sampler, struct llama_sampler *grammar,
                                const LocalModel *model, const float *logits);

llama_token likeliest_token(const LocalModel *model, const float *logits);

// The logarithm of the sum of all tokens' unnormalised probabilities.
double log_total(const LocalModel *model, const float *logits);
