// Best first: always expands the best-scored state so far, wherever in the tree it is.
#include "search/tree.h"
#include "strategies/strategies.h"

#include <math.h>

// Of two equal states the deeper has less far to go.
static int most_promising_first(const void *a, const void *b, void *unused) {
    const Thought *first = a;
    const Thought *second = b;
    int order = thought_compare(first, second);
    if (!order)
        order = (int)second->hops - (int)first->hops;
    return order ? order : (int)first->id - (int)second->id;
}

static Thought *peek(GSequence *open) {
    return g_sequence_is_empty(open) ? NULL : g_sequence_get(g_sequence_get_begin_iter(open));
}

static void search_best_first(Search *search) {
    Tree *tree = tree_new(search);
    g_autoptr(GSequence) open = g_sequence_new(NULL);
    guint steps_left = spec_count(&search->spec, &steps_key);
    guint width = spec_count(&search->spec, &width_key);
    g_sequence_append(open, graph_root(search->graph));

    while (peek(open) && steps_left && !search_is_over(search) && !tree_ends_at(tree, peek(open))) {
        g_autoptr(GPtrArray) parents = g_ptr_array_new();
        do {
            if (tree_can_expand(tree, peek(open)))
                g_ptr_array_add(parents, peek(open));
            g_sequence_remove(g_sequence_get_begin_iter(open));
        } while (peek(open) && parents->len < MIN(width, steps_left) && !peek(open)->answer);
        steps_left -= parents->len;
        g_autoptr(GPtrArray) children = tree_evaluate(tree_generate(tree, parents), NULL);
        for (guint i = 0; i < children->len; i++) {
            if (tree_is_hopeless(tree, children->pdata[i]))
                thought_mark(children->pdata[i], THOUGHT_PRUNED, NULL);
            else
                g_sequence_insert_sorted(open, children->pdata[i], most_promising_first, NULL);
        }
    }
    tree_finish(tree);
}

static void estimate_best_first(CostEstimate *estimate) {
    guint steps = spec_count(estimate->spec, &steps_key);
    estimate_say(estimate, "best first, for each of up to %u states:", steps);
    estimate_tree(estimate, INFINITY, steps, false);
}

const Strategy best_first_strategy = {
    .name = "best-first",
    .search = search_best_first,
    .estimate = estimate_best_first,
    .works_in_parts = true,
    .keys = KEYS(TREE_KEYS, &threshold_key, &steps_key, &width_key, &prune_key, &refine_key),
    .effort = &steps_key,
    .needs_person = person_chooses,
};
