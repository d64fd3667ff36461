// Graph of Thoughts (Besta et al.): runs one of the task's graphs of operations. See src/graphs.
#include "graphs/graphs.h"
#include "strategies/strategies.h"

const Strategy got_strategy = {
    .name = "got",
    .search = graph_search,
    .estimate = graph_estimate,
    .works_in_parts = true,
    .keys = KEYS(&graph_key, &split_key, &size_key, &sift_key, &top_key, &early_key, CHOOSING_KEYS),
    .optional_key = &top_key,
    .defaults = "early=on",
    .skips_ratings = graph_outgrows_context,
    .needs_person = graph_needs_person,
    .weighs_labels = graph_sifts,
};
