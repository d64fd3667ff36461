// How one trial went: as the row that users read, and as the figures that are added up.
#pragma once

#include "eval/study.h"

// The figures that every trial has. The task's own metrics follow them.
typedef enum {
    CORRECT,
    ANY_CORRECT,
    SECONDS,
    THOUGHTS,
    VISITED,
    HOPS,
    VOLUME,
    CALLS,
    CACHED_CALLS,
    PROMPT_TOKENS,
    COMPLETION_TOKENS,
    REASONING_TOKENS,
    REUSED_PROMPT_TOKENS,
    NEW_TOKENS,
    ESTIMATED,
    COST,
    NEW_COST,
    FIRST_METRIC
} TrialFigure;

typedef struct {
    json_t *row;
    reckon_status status;
    GArray *figures; // a double for each TrialFigure and then each metric; NAN where it is unknown
    const char *failure;    // why the answer is wrong; NULL if nothing is known against it
    guint first_wrong_step; // 0 where the rules cannot tell
    guint votes, voters;    // for the answer, and in all; 0 without a vote
    double agreement;       // their share, or else the confidence; NAN with neither
    RunFacts facts;         // without the run's id
    bool is_escalated;
    // The service refused a call, or the run broke down, so the trial says nothing of the strategy.
    bool is_spoilt;
} TrialResult;

TrialResult *trial_result_new(const Study *study, Trial trial, const reckon_run *run);
void trial_result_free(TrialResult *result);

static inline double trial_figure(const TrialResult *result, guint figure) {
    return g_array_index(result->figures, double, figure);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialResult, trial_result_free)
