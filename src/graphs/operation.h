// An operation maps a list of thoughts to a list of thoughts. Each is one file, ops/NAME.c, that
// defines `const Operation NAME_operation`; the build finds it there. An Op is one use of an
// operation in a graph.
#pragma once

#include "graphs/graphs.h"

typedef struct Op Op;
typedef struct Job Job;     // see scheduler.h
typedef struct Scope Scope; // see scope.h
typedef void JobStep(Job *job);

// The estimate follows a graph through the input with no model. In place of thoughts, operations
// pass on a flow: a GArray of ScopeCount, with each scope once.
typedef struct {
    Scope *scope;
    double count; // the most thoughts that there can be about it
} ScopeCount;

typedef struct {
    CostEstimate *estimate;
    const Spec *spec;
    guint work; // steps so far, which are bounded
} FlowWalk;

typedef enum { BODY_NONE, BODY_OPTIONAL, BODY_REQUIRED } BodyRule; // the operations under `do`

typedef struct {
    const char *name;
    // Reads `op->source` into `op->settings`, and sets `op->traits`. May be NULL.
    bool (*parse)(Op *op, const Task *task, GError **error);
    // The first step of its job.
    JobStep *start;
    // Counts the most calls that it makes for the `input` flow, and adds the most that it gives to
    // the empty `output` flow.
    void (*estimate)(FlowWalk *walk, const Op *op, const GArray *input, GArray *output);
    // Appends its line of the --dry-run plan, or nothing if it will do nothing.
    void (*describe)(GString *line, const Op *op, const Spec *spec);

    // The rest is optional.
    const char *const *keys; // besides its name, `do`, `id` and `from`
    BodyRule body;
    bool may_lack_value;  // `parse` is called even if nothing follows the name
    size_t settings_size; // of `op->settings`, which start as zeros
    size_t state_size;    // of `job->state`, which starts as zeros
    void (*clear_settings)(void *settings);
    void (*clear_state)(void *state);
    // Fails, before any call, if it cannot work for the task as that now is.
    bool (*check)(const Op *op, const Task *task, GError **error);
    // In place of `start` when it follows a split: the step runs as soon as the parts are under
    // way, and finds their jobs in the `branches` of its one source.
    JobStep *start_on_branches;
} Operation;

extern const Operation *const all_operations[]; // the build writes it; it ends with NULL

// What the rest of a graph has to know of an Op, so that nothing asks which operation it is.
typedef enum {
    OP_GENERATES = 1 << 0,      // its prompt holds a part, so the part must leave room for it
    OP_WRITES_NOTES = 1 << 1,   // its thoughts hold no answer, so no check can score them
    OP_ASKS_PERSON = 1 << 2,    // whatever the spec says
    OP_SCORES_BY_SPEC = 1 << 3, // the spec's `by` says who scores
    OP_AWAITS_PASS = 1 << 4,    // it ends early once the thoughts of its body pass
    OP_SPLITS = 1 << 5,         // its job ends with `branches`, whose thoughts are its output
    OP_SIFTS = 1 << 6,          // it shows the judge one sentence or key at a time
    OP_NEEDS_LAYOUT = 1 << 7,   // its parts repeat the headings and the table's header above them
    OP_READS_FINDINGS = 1 << 8, // replies may then be "none", or come with quotations
    OP_CONVERTS = 1 << 9,       // it takes answers that are not of the task's type
    OP_ITEMISES = 1 << 10,      // it takes every answer in a reply, and not only the last
    OP_TOTALS = 1 << 11,        // it merges numbers, so a result that lacks a part is worthless
    OP_ADDS_UP = 1 << 12,       // it would count twice what two overlapping parts both find
    OP_RETRIEVES = 1 << 13,     // it reads only the passages that match the question
    OP_NEEDS_SOURCES = 1 << 14, // it drops an answer with no source, so one is sought by words
    OP_OUTGROWS = 1 << 15,      // its result may be longer than the context
} OpTrait;

enum { FROM_INPUT = -1 };
enum { MOST_SAMPLES = 10000 };

struct Op {
    const Operation *type;
    OperationGraph *graph;
    const Op *parent;   // the one whose body it is in, or NULL
    const Yaml *source; // its map in the task file
    const char *id;     // may be NULL
    GArray *from;       // int: positions of earlier operations in its list, or FROM_INPUT
    GPtrArray *body;    // Op
    guint traits;       // OpTrait
    PromptId prompt;    // set by op_read_prompt
    void *settings;     // of the operation's own type
};

// For `parse`. Each reads one key of the map, and leaves the value as it is if the key is absent.
bool op_read_count(const Yaml *map, const char *key, guint least, guint most, guint *count,
                   GError **error);
bool op_read_text(const Yaml *map, const char *key, const char **text, GError **error);
// Gives a position among `words`. `what` names such a word in the error.
bool op_read_word(const Yaml *map, const char *key, const char *what, const char *const *words,
                  int *index, GError **error);
// `words` are those for false and for true, or NULL for true, false and their like.
bool op_read_flag(const Yaml *map, const char *key, const char *const *words, bool *flag,
                  GError **error);
bool op_read_prompt(const Yaml *map, const char *key, const Task *task, Op *op, GError **error);

// For `estimate`.
GArray *flow_new(void);
ScopeCount flow_at(const GArray *flow, guint index);
void flow_add(GArray *flow, Scope *scope, double count);
void flow_append(GArray *flow, const GArray *more);
// The least scope that covers the flow; NULL if that is empty.
Scope *flow_scope(const GArray *flow);

// Follows the operation's body from `input`, and appends what comes out to `output`.
void walk_body(FlowWalk *walk, const Op *op, const GArray *input, GArray *output);
// For the condition of any long loop: there is an error, or too much to count.
bool walk_is_over(FlowWalk *walk);

// The model that gets its prompt: the prompts that judge go to the judge.
ModelRole op_role(const Op *op);

// The first Op at any depth that has the trait, or NULL.
const Op *ops_find(const GPtrArray *ops, OpTrait trait);

const OperationGraph *spec_graph(const Spec *spec);
// Whether any Op of the spec's graph has the trait.
bool graph_has(const Spec *spec, OpTrait trait);
