// How likely each of a few labels is as the start of a reply, from a service's log-probabilities.
#pragma once

#include "model/http/dialect.h"

// Returns whether the labels hold enough probability to mean anything, and only then fills
// `weights`, which sum to 1. `weights` may be NULL.
bool label_weights_read(const Choice *choice, char *const *labels, double *weights);
