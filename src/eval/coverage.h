// Accuracy against coverage: how many of the surest answers are right.
#pragma once

#include "base/json.h"

typedef struct {
    double agreement; // NAN where there is none, which counts as the least
    bool is_correct;
} RatedAnswer;

// A list of {min_agreement, coverage, problems, correct, accuracy}, from the surest tenth to all of
// the answers. It is empty where none has an agreement. Sorts `answers`.
json_t *coverage_curve(RatedAnswer *answers, guint count);
