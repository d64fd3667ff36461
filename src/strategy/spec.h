// A strategy with its parameters: NAME[:key=value,...].
#pragma once

#include "run/run.h"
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

typedef struct {
    bool generator, judge;
} InProcess;

// Reads `text`, or the task's own strategy when that is NULL, and fills in every default.
bool spec_resolve(Spec *spec, const char *text, const Task *task, InProcess in_process,
                  GError **error);

// Checks the task's `strategy` and `defaults`, which tasks cannot judge themselves.
bool spec_check_task(const Task *task, GError **error);

bool spec_takes(const Spec *spec, Key key);
guint spec_count(const Spec *spec, Key key);
char *spec_to_text(const Spec *spec);

// What the strategy needs of the model with that duty, beyond text.
Want spec_wants(const Spec *spec, Duty duty);
