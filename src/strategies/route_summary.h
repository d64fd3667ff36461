// The choices that `auto` makes for a request for a summary, and for long documents to merge.
#pragma once

#include "search/cost_estimate.h"

// Whether an input that does not fit the context is to be summarised.
bool route_summarises_long_text(const Problem *problem);

// Each returns false, having done nothing, for a problem that is neither of those.
bool route_summary_search(Search *search);
bool route_summary_estimate(CostEstimate *estimate);
