// Every strategy, one file each: its search, and an outline of what that will do. A new one needs
// a row in spec.c too.
#pragma once

#include "search/cost_estimate.h"
#include "search/search.h"

#define STRATEGY(name)                  \
    void search_##name(Search *search); \
    void estimate_##name(CostEstimate *estimate)

STRATEGY(io);
STRATEGY(cot);
STRATEGY(cot_sc);
STRATEGY(best_of_n);
STRATEGY(refine);
STRATEGY(least_to_most);
STRATEGY(tot_bfs);
STRATEGY(tot_dfs);
STRATEGY(best_first);
STRATEGY(mcts);
STRATEGY(aot);
STRATEGY(got);
