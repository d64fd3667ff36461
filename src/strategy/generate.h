// The two thought generators of the tree searches: propose and sample.
#pragma once

#include "strategy/search.h"

typedef struct {
    Thought *thought; // outside the graph
    guint sample;
} Child;

// {{steps}} and {{state}} for a thought. Free the first; the second is borrowed.
char *state_steps(const Thought *thought);
const char *state_text(const Thought *thought);

// Asks for the next steps from `parent`, or for its answer when it is at the depth limit.
Ask *generate_start(Search *search, const Thought *parent);

// Waits for the reply and returns a Child for each thing in it, in order, unusable ones too.
// Adds the lines that were no thought to `*dropped`.
GArray *generate_read(Search *search, Ask *ask, Thought *parent, guint *dropped);
