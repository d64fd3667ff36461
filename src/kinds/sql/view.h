// What a model is shown of a database: all tables if they fit, and else those that the question
// needs, with the stored values that resemble its words.
#pragma once

#include "search/cost_estimate.h"

// Members of the kind's table.
void sql_view_estimate(CostEstimate *estimate);
bool sql_view_begin(Search *search);
bool sql_view_narrow(Search *search);
Request *sql_view_request(Search *search, const Problem *problem, PromptId prompt,
                          const Bindings *bindings);
