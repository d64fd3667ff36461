// Tree of Thoughts, breadth first: each level keeps its best `beam` states.
#include "search/tree.h"
#include "strategies/strategies.h"

#include <math.h>

void search_tot_bfs(Search *search) {
    Tree *tree = tree_new(search);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GPtrArray) answers = g_ptr_array_new(); // they keep their place until outranked
    guint beam = spec_count(&search->spec, KEY_BEAM);
    g_ptr_array_add(open, graph_root(search->graph));

    while (open->len && !search_is_over(search)) {
        g_autoptr(GPtrArray) ranked = tree_expand(tree, open, answers);
        g_ptr_array_set_size(open, 0);
        g_ptr_array_set_size(answers, 0);
        for (guint i = 0; i < ranked->len; i++) {
            Thought *state = ranked->pdata[i];
            if (i >= beam)
                thought_mark(state, THOUGHT_PRUNED, NULL);
            else if (state->answer)
                g_ptr_array_add(answers, state);
            else if (tree_can_expand(tree, state))
                g_ptr_array_add(open, state);
        }
    }
    tree_finish(tree);
}

void estimate_tot_bfs(CostEstimate *estimate) {
    guint beam = spec_count(estimate->spec, KEY_BEAM);
    estimate_say(estimate, "level by level, for each of the best %u states:", beam);
    estimate_tree(estimate, beam, INFINITY);
}
