// Small changes to the suspects, and quick trials of them in one run of pytest.
//
// A trial passes no candidate. It spares the real check for most of them, so that far more lines
// can be tried, and it is evidence of where the fault lies: a line is likelier if a change to it
// gets the failing test further, and less likely if no change makes any difference.
#pragma once

#include "kinds/files/survey.h"

// The numbers are those that tasks/base/watch/trials.py prints.
typedef enum {
    TRIAL_UNKNOWN, // it was not tried, or a trial could not tell
    TRIAL_SAME,    // the failing test fails just as before
    TRIAL_OTHER,   // it fails in another way
    TRIAL_FURTHER, // it fails later, or it passes
    TRIAL_PASSES,  // a large suite passes as a whole
} TrialVerdict;

// Tries the best suspects' changes, and ranks the suspects again. It does nothing for other
// runners.
void trials_run(Search *search, Survey *survey);

// The best verdict on a change to the suspect.
TrialVerdict trials_best_verdict(const Survey *survey, const SuspectLine *suspect);

// The suspect's changed lines that no trial has ruled out, the most promising first.
GPtrArray *trials_changes_left(const Survey *survey, const SuspectLine *suspect);
