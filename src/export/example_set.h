// Distinct examples, grouped by their prompts. They are held in a temporary file that has no name,
// so memory does not grow with their number. All are added before any is read.
#pragma once

#include "base/json.h"

typedef struct ExampleSet ExampleSet;

ExampleSet *example_set_new(GError **error);
void example_set_free(ExampleSet *set);

// Those that are added from now on are from another run.
void example_set_begin_run(ExampleSet *set);
// An equal reply to an equal prompt is kept once, with the verdict that was added first.
bool example_set_add(ExampleSet *set, const json_t *prompt, const json_t *reply, bool is_right,
                     GError **error);

typedef struct {
    json_t *prompt, *reply; // NULL past the last example
    bool is_right;
    gint64 prompt_number; // the same for examples with one prompt
    gint64 run;           // the number of the run that it came from
} TrainingExample;

// The next example. Prompts come in the order in which they were added, each with all its replies.
bool example_set_next(ExampleSet *set, TrainingExample *example, GError **error);
void training_example_clear(TrainingExample *example);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrainingExample, training_example_clear)
