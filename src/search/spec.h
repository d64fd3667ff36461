// A strategy with its parameters: NAME[:key=value,...].
#pragma once

#include "calls/scheduler.h"
#include "task/operation_graph.h"

typedef enum {
    KEY_GRAPH,
    KEY_SPLIT,
    KEY_SIZE,
    KEY_TRACE,
    KEY_LENGTH,
    KEY_ROUNDS,
    KEY_N,
    KEY_PARTS,
    KEY_EARLY,
    KEY_BY,
    KEY_BEAM,
    KEY_DEPTH,
    KEY_GENERATE,
    KEY_EVALUATE,
    KEY_GRAMMAR,
    KEY_K,
    KEY_PROPOSALS,
    KEY_VOTES,
    KEY_SHUFFLE,
    KEY_THRESHOLD,
    KEY_STEPS,
    KEY_WIDTH,
    KEY_EXPLORE,
    KEY_PRUNE,
    KEY_BACKTRACK,
    KEY_ORACLE,
    KEY_REFINE,
    KEY_COUNT,
} Key;

typedef enum { GENERATE_PROPOSE, GENERATE_SAMPLE } Generator;
typedef enum { EVALUATE_VALUE, EVALUATE_VOTE, EVALUATE_LOGPROB } Evaluator;
typedef enum { SPLIT_BY_CODE, SPLIT_BY_MODEL } Splitter;

typedef struct Search Search;
typedef struct CostEstimate CostEstimate;

typedef struct {
    const char *name;
    void (*search)(Search *search);
    void (*estimate)(CostEstimate *estimate);
    guint64 keys; // a bit for each Key that it takes
} Strategy;

// A word is stored as its position among the key's words; off is 0 and on is 1.
typedef struct {
    const Strategy *strategy;
    const Task *task;
    double values[KEY_COUNT];
    guint64 written;   // a bit for each Key that its text set
    bool fills_budget; // it samples only as much at a time as the budget has room for
} Spec;

typedef struct {
    bool generator, judge;
} InProcess;

// From index 0, then NULL.
const Strategy *strategy_at(size_t index);

// Reads `text`, or the task's own strategy when that is NULL, and fills in every default.
bool spec_resolve(Spec *spec, const char *text, const Task *task, InProcess in_process,
                  GError **error);

// Lifts the count that would end the strategy before its budget does, unless its text set that.
void spec_fill_budget(Spec *spec);

// Checks the task's `strategy` and `defaults`, which tasks cannot judge themselves.
bool spec_check_task(const Task *task, GError **error);

bool spec_takes(const Spec *spec, Key key);
guint spec_count(const Spec *spec, Key key);

// Whether the strategy takes the switch, and it is on.
bool spec_is_on(const Spec *spec, Key key);

const OperationGraph *spec_graph(const Spec *spec);

// Who scores for that `keep`, or with NULL for the strategy as a whole.
Scorer spec_scorer(const Spec *spec, const Op *keep);
bool spec_needs_person(const Spec *spec);
char *spec_to_text(const Spec *spec);

// What the strategy needs of the model with that duty, beyond text.
Want spec_wants(const Spec *spec, ModelRole role);
