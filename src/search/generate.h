// The two thought generators of the tree searches: propose and sample.
#pragma once

#include "search/search.h"

typedef struct {
    Thought *thought; // outside the graph
    guint sample;
} Child;

// {{steps}} and {{state}} for a thought. Free the first; the second is borrowed.
char *state_steps(const Thought *thought);
const char *state_text(const Thought *thought);

// The thought that a legal or illegal move makes, outside the graph. It takes the move's texts.
Thought *thought_from_move(const Problem *problem, Move *move, const char *line, Thought *parent);

// How many levels of states are expanded, at most. Without rules for steps, the last of them is
// asked for its answer.
guint generate_levels(const Spec *spec);

// Asks for the next steps from `parent`, or for its answer.
Ask *generate_start(Search *search, const Thought *parent);

// Waits for the reply and returns a Child for each thing in it, unusable ones too: in order, or
// the surest first. Adds the lines that were no thought to `*dropped`.
GArray *generate_read(Search *search, Ask *ask, Thought *parent, guint *dropped);
