// Reworking an answer from feedback, for `refine` and at the end of the tree searches.
#pragma once

#include "search/cost_estimate.h"
#include "search/select_best.h"

// How to choose among `n` drafts.
SelectOptions refining_options(const Spec *spec, guint n);
// Makes the best draft of up to `rounds` rounds, of `n` candidates each, the result.
void refine_answer(Search *search, Thought *draft, guint rounds, guint n);
void estimate_refining(CostEstimate *estimate, guint rounds, guint n);
