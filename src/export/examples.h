// The training examples that one run holds.
#pragma once

#include "export/checked_run.h"
#include "export/example_set.h"

// Each adds the run's examples to the set, and counts them, whether the set had them or not.

// Every reply that is known to be right or wrong. The path to an answer in a tree is one reply.
bool examples_add_replies(const CheckedRun *run, ExampleSet *set, guint *count, GError **error);

// Every longest path through a tree whose steps are all known to be true or false.
bool examples_add_paths(const CheckedRun *run, ExampleSet *set, guint *count, GError **error);
