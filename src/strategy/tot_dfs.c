// Tree of Thoughts, depth first: follow the best child, prune the hopeless, back out of dead ends.
#include "strategy/strategies.h"
#include "strategy/tree.h"

static bool is_hopeless(const Spec *spec, const Thought *state) {
    return spec->values[KEY_PRUNE] && !state->score_is_exact &&
           state->score < spec->values[KEY_THRESHOLD];
}

// Pushes the children worth a visit, the best on top.
static void push_children(Tree *tree, Thought *state, GPtrArray *stack) {
    const Spec *spec = &tree->search->spec;
    g_autoptr(GPtrArray) parents = g_ptr_array_new();
    g_ptr_array_add(parents, state);
    g_autoptr(GPtrArray) children = tree_expand(tree, parents, NULL);
    for (guint i = children->len; i-- > 0;) {
        Thought *child = children->pdata[i];
        if (is_hopeless(spec, child) || (i > 0 && !spec->values[KEY_BACKTRACK]))
            thought_mark(child, THOUGHT_PRUNED, NULL);
        else
            g_ptr_array_add(stack, child);
    }
}

void search_tot_dfs(Search *search) {
    g_autoptr(Tree) tree = tree_new(search);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    guint steps_left = spec_count(&search->spec, KEY_STEPS);
    g_ptr_array_add(stack, graph_root(search->graph));

    while (stack->len && steps_left && !search_is_over(search)) {
        Thought *state = g_ptr_array_steal_index(stack, stack->len - 1);
        // With nothing to check it against, the first answer reached is the result.
        if (state->answer && search->task->goal == GOAL_PASS)
            return;
        if (tree_can_expand(tree, state)) {
            push_children(tree, state, stack);
            steps_left--;
        }
    }
}
