// What a strategy will do with a problem, and the most that it can ask, worked out without a call.
#pragma once

#include "strategy/spec.h"
#include "task/problem.h"

typedef struct {
    double calls, samples;
} Effort;

struct Outline {
    const Problem *problem;
    const Spec *spec;
    GString *text; // a line a step
    Effort most;   // infinite when it is too much to count
    guint parts;   // that the input is split into
    GError *error; // why the strategy cannot work on this problem
};

Outline outline_of(const Problem *problem, const Spec *spec);
void outline_clear(Outline *outline);

void outline_say(Outline *outline, const char *format, ...) G_GNUC_PRINTF(2, 3);
void outline_count(Outline *outline, double calls, double samples_each);

// Counts the judge's calls for `times` rankings of `thoughts` each.
void outline_count_judging(Outline *outline, double times, double thoughts, bool of_states);

// The same for choosing among whole answers, where a check may leave nothing to the judge.
void outline_count_choosing(Outline *outline, Scorer by, double times, double thoughts);

const char *scorer_phrase(Scorer by);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, outline_clear)
