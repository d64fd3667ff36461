// What a strategy will do with a problem, and the most that it can ask, worked out without a call.
#pragma once

#include "search/search.h"

typedef struct {
    double calls, samples;
} Effort;

// The likely work of reading an input in parts, for which no useful bound can be given.
typedef struct {
    double calls;  // 0 if the input is not read in parts
    double tokens; // of the input
} PartsReading;

struct CostEstimate {
    const Problem *problem;
    const Spec *spec;
    GString *text;       // a line a step
    Effort most;         // infinite when it is too much to count
    guint parts;         // that the input is split into
    guint sentences;     // that are judged one by one
    guint decisions;     // calls that only go on with one guided trace
    bool cuts_by_tokens; // so that a part may be halved
    bool guesses_parts;  // as their size is found only once the model is asked
    GError *error;       // why the strategy cannot work on this problem

    PartsReading reading;

    // Only estimate_run sets these.
    const Sampling *sampling;
    Spec planned; // the strategy that is to run first
};

// Of the strategy alone, if no part of the input has to be cut again.
CostEstimate estimate_cost(const Problem *problem, const Spec *spec);
// A bound for the whole run. Each wrapper is given the estimate of what it wraps, and amends it.
CostEstimate estimate_run(const Problem *problem, const Spec *spec, const Sampling *sampling);
void estimate_clear(CostEstimate *estimate);

void estimate_say(CostEstimate *estimate, const char *format, ...) G_GNUC_PRINTF(2, 3);
void estimate_count(CostEstimate *estimate, double calls, double samples_each);
// Counts another search of the same problem.
void estimate_add(CostEstimate *estimate, const CostEstimate *other);
// Whether the input is long enough that the model may refuse it.
bool estimate_may_overflow(const CostEstimate *estimate);

// Counts the judge's calls for `times` rankings of `thoughts` each.
void estimate_count_judging(CostEstimate *estimate, double times, double thoughts, bool of_states);

// The same for choosing among whole answers, where a check may leave nothing to the judge.
void estimate_count_choosing(CostEstimate *estimate, Scorer by, double times, double thoughts);

const char *scorer_phrase(Scorer by);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CostEstimate, estimate_clear)
