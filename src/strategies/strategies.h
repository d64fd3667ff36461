// The list of strategies. Each NAME in it has a descriptor, NAME_strategy, in a file of its own.
#pragma once

#include "search/cost_estimate.h"

#define STRATEGIES(EACH) \
    EACH(io)             \
    EACH(cot)            \
    EACH(cot_sc)         \
    EACH(best_of_n)      \
    EACH(consensus)      \
    EACH(refine)         \
    EACH(least_to_most)  \
    EACH(tot_bfs)        \
    EACH(tot_dfs)        \
    EACH(best_first)     \
    EACH(mcts)           \
    EACH(ab_mcts)        \
    EACH(aot)            \
    EACH(got)            \
    EACH(classify)       \
    EACH(auto)           \
    EACH(program)        \
    EACH(constraints)    \
    EACH(line_search)    \
    EACH(reply)

#define DECLARE_STRATEGY(name) extern const Strategy name##_strategy;
STRATEGIES(DECLARE_STRATEGY)
DECLARE_STRATEGY(escalate) // an option asks for it, so it is not in the list

// From index 0, then NULL.
const Strategy *strategy_at(size_t index);
// Reads NAME[:key=value,...], and NULL as `auto`.
bool spec_resolve(Spec *spec, const char *text, const Task *task, RoleCapabilities can,
                  GError **error);
// Checks the task's `strategy` and `defaults`, which tasks cannot judge themselves.
bool spec_check_task(const Task *task, GError **error);
