// What the tree searches share: growing the children of some states, merged, checked and scored.
#pragma once

#include "strategy/search.h"

typedef struct {
    Search *search;
    GHashTable *seen; // what makes a state equal to another, to the first thought in that state
    bool path_matters;
} Tree;

Tree *tree_new(Search *search);
void tree_free(Tree *tree);

// Whether a state can have children. An answer cannot, nor a state that the depth limit ends.
bool tree_can_expand(const Tree *tree, const Thought *thought);

// Adds the children of `parents` to the graph, up to the first that solves the problem. Returns
// the usable ones and `rivals` (earlier states that compete with them, or NULL), best first.
GPtrArray *tree_expand(Tree *tree, GPtrArray *parents, GPtrArray *rivals);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)
