// A strategy with its parameters: NAME[:key=value,...].
#pragma once

#include "task/task.h"

typedef enum {
    KEY_N,
    KEY_BEAM,
    KEY_DEPTH,
    KEY_GENERATE,
    KEY_EVALUATE,
    KEY_GRAMMAR,
    KEY_K,
    KEY_VOTES,
    KEY_THRESHOLD,
    KEY_STEPS,
    KEY_PRUNE,
    KEY_BACKTRACK,
    KEY_COUNT,
} Key;

typedef enum { GENERATE_PROPOSE, GENERATE_SAMPLE } Generator;
typedef enum { EVALUATE_VALUE, EVALUATE_VOTE, EVALUATE_LOGPROB } Evaluator;

typedef struct Search Search;

typedef struct {
    const char *name;
    void (*search)(Search *search);
    guint64 keys; // a bit for each Key that it takes
} Strategy;

// A word is stored as its position among the key's words; off is 0 and on is 1.
typedef struct {
    const Strategy *strategy;
    double values[KEY_COUNT];
} Spec;

// Reads `text`, or the task's own strategy when that is NULL, and fills in every default.
bool spec_resolve(Spec *spec, const char *text, const Task *task, bool in_process, GError **error);

// Checks the task's `strategy` and `defaults`, which tasks cannot judge themselves.
bool spec_check_task(const Task *task, GError **error);

guint spec_count(const Spec *spec, Key key);
char *spec_to_text(const Spec *spec);
