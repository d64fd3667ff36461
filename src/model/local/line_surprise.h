// How surprised the model is by each line of a reply that it is given.
//
// The lines are evaluated as one sequence, with logits after every token. A token's surprise is the
// logarithm of how many times likelier the model found its own favourite. So a token that is hard
// to guess, such as a new name, counts for less than one that goes against a firm expectation. A
// line's surprise is that of its most surprising token.
#pragma once

#include "model/local/local_model.h"

typedef struct LineSurprise LineSurprise;

LineSurprise *line_surprise_new(const LocalModel *model, const Request *request);
void line_surprise_free(LineSurprise *surprise);

// Of all the lines.
const GArray *line_surprise_tokens(const LineSurprise *surprise);
// Takes the logits that stand before that token.
void line_surprise_read(LineSurprise *surprise, guint position, const float *logits);
// Once every token is read.
void line_surprise_fill_sample(const LineSurprise *surprise, Sample *sample);
