// The model as a judge: by sampled verdicts, label probabilities, ratings or votes. Every score is
// from 0 to 1.
#pragma once

#include "search/search.h"

typedef struct Evaluation Evaluation;

// Each starts its calls. States are judged with their paths, and answers as they stand.
Evaluation *evaluate_states(Search *search, Thought *const *thoughts, guint count);
Evaluation *evaluate_answers(Search *search, const Problem *problem, const GPtrArray *thoughts);

// Each of its calls in turn, then NULL: for a caller that has other things to wait for too.
Future *evaluation_next_future(Evaluation *evaluation);

// Waits, and gives the thoughts their scores.
void evaluation_finish(Evaluation *evaluation);
void evaluation_free(Evaluation *evaluation);

// Adds the judge's ratings of the answer to the result.
void evaluate_result(Search *search, const Thought *answer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluation, evaluation_free)
