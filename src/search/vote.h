// Judging thoughts against each other. Each one's score is its share of the votes.
#pragma once

#include "search/search.h"

typedef struct {
    Search *search;
    const Problem *problem;
    bool shows_paths; // the thoughts are states of a tree, not answers that stand alone
} JudgeContext;

// NULL when there is only one choice.
Ask *vote_start(const JudgeContext *context, Thought **thoughts, guint count);
void vote_finish(const JudgeContext *context, Ask *ask, Thought **thoughts, guint count);

// Gives a thought the judge's score, which NAN says that it did not get, and the reason for it.
void record_opinion(Search *search, const Ask *ask, Thought *thought, double score,
                    const char *summary);
