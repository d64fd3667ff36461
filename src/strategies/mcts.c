// Monte Carlo tree search with UCT. The evaluator stands in for a rollout: what an expansion finds
// is the score of its best child, and a branch is worth the mean of all that was found in it.
#include "search/tree.h"
#include "strategies/strategies.h"

#include <math.h>

static const double UNSCORED = 0.5;

typedef struct Node Node;
struct Node {
    Thought *thought;
    Node *parent;
    GPtrArray *children; // NULL until it is expanded
    double visits, total;
    bool is_spent; // nothing below it is left to try
};

typedef struct {
    Tree *tree;
    GPtrArray *nodes;
    double least, most; // of the check's scores, which are on no fixed scale
} Mcts;

static void node_free(Node *node) {
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node);
}

static double reward_of(Mcts *mcts, const Thought *thought) {
    if (!thought->score_is_exact)
        return isnan(thought->score) ? UNSCORED : thought->score;
    mcts->least = MIN(mcts->least, thought->score);
    mcts->most = MAX(mcts->most, thought->score);
    return mcts->most > mcts->least ? (thought->score - mcts->least) / (mcts->most - mcts->least)
                                    : 1;
}

// Its own rating counts as its first visit.
static Node *add_node(Mcts *mcts, Thought *thought, Node *parent) {
    bool may_be_result = thought->answer && mcts->tree->search->task->goal == GOAL_PASS;
    Node *node = g_new(Node, 1);
    *node = (Node){thought,
                   parent,
                   NULL,
                   1,
                   reward_of(mcts, thought),
                   !may_be_result && !tree_can_expand(mcts->tree, thought)};
    g_ptr_array_add(mcts->nodes, node);
    return node;
}

// NULL when all are spent.
static Node *select_child(const Node *node, double explore) {
    Node *best = NULL;
    double highest = -INFINITY;
    for (guint i = 0; i < node->children->len; i++) {
        Node *child = node->children->pdata[i];
        double bound =
            child->total / child->visits + explore * sqrt(log(node->visits) / child->visits);
        if (!child->is_spent && bound > highest) {
            highest = bound;
            best = child;
        }
    }
    return best;
}

static double expand(Mcts *mcts, Node *leaf) {
    g_autoptr(GPtrArray) parents = g_ptr_array_new();
    g_ptr_array_add(parents, leaf->thought);
    g_autoptr(GPtrArray) children = tree_expand(mcts->tree, parents, NULL);
    leaf->children = g_ptr_array_new();
    double best = 0;
    for (guint i = 0; i < children->len; i++) {
        Node *child = add_node(mcts, children->pdata[i], leaf);
        g_ptr_array_add(leaf->children, child);
        best = MAX(best, child->total);
    }
    return best;
}

static void back_up(Node *leaf, double reward) {
    for (Node *node = leaf; node; node = node->parent) {
        node->visits++;
        node->total += reward;
        node->is_spent = !select_child(node, 0);
    }
}

void search_mcts(Search *search) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    Mcts mcts = {tree_new(search), nodes, INFINITY, -INFINITY};
    Node *root = add_node(&mcts, graph_root(search->graph), NULL);
    for (guint step = 0;
         step < spec_count(&search->spec, KEY_STEPS) && !root->is_spent && !search_is_over(search);
         step++) {
        Node *leaf = root;
        while (leaf->children)
            leaf = select_child(leaf, search->spec.values[KEY_EXPLORE]);
        if (tree_ends_at(mcts.tree, leaf->thought))
            break;
        back_up(leaf, expand(&mcts, leaf));
    }
    tree_finish(mcts.tree);
}

void estimate_mcts(CostEstimate *estimate) {
    guint steps = spec_count(estimate->spec, KEY_STEPS);
    estimate_say(estimate, "for each of up to %u states, chosen by UCT:", steps);
    estimate_tree(estimate, INFINITY, steps);
}
