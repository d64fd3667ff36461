// Searches one problem's states for the sake of their labels, and does not stop at a solution.
#pragma once

#include "read/answers/label.h"
#include "search/search.h"

typedef struct {
    Thought *thought; // outside the search's graph
    GArray *next;     // guint: the places of the states that its steps lead to
    bool is_open;     // it may have steps that were not followed
    // 1 for a solution and 0 for a dead end, and less with each step that is still to take. NAN
    // where the search cannot tell.
    double worth;
} ExploredState;

// Whether the rules list the moves from the search's first state.
bool rules_list_moves(const Search *search);

// An array of ExploredState, from the first state on. NULL if the search had to stop.
GArray *explore(Search *search, const Label *label);

// 1 if the answer is right, 0 if it is wrong, and NAN if nothing tells.
double answer_worth(Search *search, const Thought *answer, const Label *label);
