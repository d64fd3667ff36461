// The figures of every trial, kept small, and what they add up to.
#pragma once

#include "eval/trial_result.h"

typedef struct Tally Tally;

// With `keeps_answers`, it can also say where the strategies disagree.
Tally *tally_new(const Study *study, bool keeps_answers);
void tally_free(Tally *tally);

// A trial that `is_spoilt` takes no part in any test.
void tally_add(Tally *tally, guint trial, const TrialResult *result);
// Whether every trial that was added has the status `error`.
bool tally_has_only_errors(const Tally *tally);

// An object for each strategy. Trials that were never added count as wrong. Unless all
// have finished, no gap is tested.
json_t *tally_summary(Tally *tally, bool is_whole);

// {"count", "rows"}: how many there are, and the first of them.
json_t *tally_disagreements(const Tally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)
