// The choice that `auto` makes for an input that fits: a program, constraints or a chain.
#pragma once

#include "search/cost_estimate.h"

// Whether anything but the task's own strategy could suit its inputs.
bool route_suits_task(const Task *task);

// Runs `search->spec`, or what suits the input better. `search->spec` is then what ran last.
void route_search(Search *search);
// Amends the estimate of the chain.
void route_estimate(CostEstimate *estimate);
