// Tree of Thoughts, depth first: follow the best child, prune the hopeless, back out of dead ends.
#include "search/tree.h"
#include "strategies/strategies.h"

#include <math.h>

// Where steps come with confidences, those set the order, and the judge only prunes.
static int surest_first(const void *a, const void *b) {
    const Thought *first = *(Thought *const *)a;
    const Thought *second = *(Thought *const *)b;
    return compare_values(first->confidence, second->confidence);
}

// Pushes the children worth a visit, the best on top.
static void push_children(Tree *tree, GPtrArray *parents, GPtrArray *stack) {
    g_autoptr(GPtrArray) children = tree_evaluate(tree_generate(tree, parents), NULL);
    g_ptr_array_sort(children, surest_first);
    guint below = stack->len;
    for (guint i = 0; i < children->len; i++) {
        Thought *child = children->pdata[i];
        if (thought_has_check_score(child) && tree->search->task->goal == GOAL_BEST)
            continue; // it is a candidate already, and must not take the place of a way on
        if (tree_is_hopeless(tree, child) ||
            (stack->len && !spec_is_on(&tree->search->spec, &backtrack_key)))
            thought_mark(child, THOUGHT_PRUNED, NULL);
        else
            g_ptr_array_insert(stack, (int)below, child);
    }
}

static void search_tot_dfs(Search *search) {
    Tree *tree = tree_new(search);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    guint steps_left = spec_count(&search->spec, &steps_key);
    guint width = spec_count(&search->spec, &width_key);
    g_ptr_array_add(stack, graph_root(search->graph));

    while (stack->len && steps_left && !search_is_over(search) &&
           !tree_ends_at(tree, stack->pdata[stack->len - 1])) {
        g_autoptr(GPtrArray) parents = g_ptr_array_new();
        do {
            Thought *state = g_ptr_array_steal_index(stack, stack->len - 1);
            if (tree_can_expand(tree, state))
                g_ptr_array_add(parents, state);
        } while (stack->len && parents->len < MIN(width, steps_left) &&
                 !((Thought *)stack->pdata[stack->len - 1])->answer);
        steps_left -= parents->len;
        push_children(tree, parents, stack);
    }
    tree_finish(tree);
}

static void estimate_tot_dfs(CostEstimate *estimate) {
    guint steps = spec_count(estimate->spec, &steps_key);
    estimate_say(estimate, "depth first, for each of up to %u states:", steps);
    estimate_tree(estimate, spec_is_on(estimate->spec, &backtrack_key) ? INFINITY : 1, steps,
                  false);
}

const Strategy tot_dfs_strategy = {
    .name = "tot-dfs",
    .search = search_tot_dfs,
    .estimate = estimate_tot_dfs,
    .works_in_parts = true,
    .keys = KEYS(TREE_KEYS, &threshold_key, &steps_key, &width_key, &prune_key, &backtrack_key,
                 &oracle_key, &refine_key),
    .effort = &steps_key,
    .needs_person = person_chooses,
};
