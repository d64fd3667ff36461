// The model's probabilities over a fixed set of replies.
//
// The replies form a tree of tokens, and the model has a say only where that tree forks. So the
// logits at the forks, which one forward pass can give, settle every reply's probability, and
// drawing from those is sampling under the grammar "one of these".
//
// Choices that continue a reply are weighed by all of their tokens, each against the whole
// vocabulary. A choice then gains nothing from being the only one that begins as it does, and every
// token counts as a fork.
#pragma once

#include "model/local/local_model.h"

typedef struct Choices Choices;

Choices *choices_new(const LocalModel *model, const Request *request);
void choices_free(Choices *choices);

// Forks are numbered from the deepest, whose tokens the shallower ones can then share.
guint choices_fork_count(const Choices *choices);
void choices_append_fork_tokens(const Choices *choices, guint index, GArray *tokens);
void choices_read_fork(Choices *choices, guint index, const float *logits);

// Once every fork is read: fills sample `index` as the request wants. Returns its token count.
guint choices_fill_sample(const Choices *choices, guint index, Sample *sample);
