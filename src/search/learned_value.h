// Scores thoughts by a learned judge, from the hidden states of the judge's model.
#pragma once

#include "search/search.h"
#include "task/learned_judge.h"

// What shows the thought to the model. A state stands in the `value` prompt. An answer follows the
// `reason` prompt as the model's reply, which is how it was written, so its states may still be
// there.
Request *learned_request(Search *search, const Problem *problem, JudgeSubject subject,
                         const Thought *thought, DepthSet depths);

// Asks for what the spec's judge reads. NULL for the control, which needs no model.
Ask *learned_start(Search *search, const Problem *problem, const Thought *thought);

// Waits, and returns the score; NAN when no states came.
double learned_finish(Search *search, const Problem *problem, Ask *ask, const Thought *thought);
