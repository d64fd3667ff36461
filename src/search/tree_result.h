#pragma once

#include "search/search.h"

// Where the rules take an unfinished state for an answer, and there is no better one: chooses the
// deepest of `states`, or under oracle=on the one that the label favours.
void choose_among_states(Search *search, const GPtrArray *states);
