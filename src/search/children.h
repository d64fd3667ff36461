// The children of a state: those in a model's reply, or the rules' own moves.
#pragma once

#include "search/search.h"

typedef struct {
    Thought *thought; // outside the graph
    guint sample;
} Child;

// Waits for the reply and returns a Child for each thing in it, unusable ones too: in order, or
// the surest first. `ask` is what generate_start gave. Adds the lines that were no thought to
// `*dropped`.
GArray *children_read(Search *search, Ask *ask, Thought *parent, guint *dropped);
