// Reworking an answer, which the tree searches can do after their own work too.
#pragma once

#include "search/cost_estimate.h"
#include "search/search.h"

// Makes the best draft of up to `rounds` rounds, of `n` candidates each, the result.
void refine_answer(Search *search, Thought *draft, guint rounds, guint n);
void estimate_refining(CostEstimate *estimate, guint rounds, guint n);
