// Exact knowledge of one domain. Rules verify and keep the books; they never look ahead.
#pragma once

#include "base/json.h"

#include <stdbool.h>

typedef struct Rules Rules;

// One problem, or a part of one, as the rules see it.
typedef struct {
    const Rules *rules;
    json_t *fields;           // name to text
    char *const *names;       // of the required fields, in the task's order
    const char *start;        // the first state, under rules with steps
    const char *const *parts; // the answers that the one being judged was merged from, or NULL
    bool may_overwrite;       // a step may undo earlier ones
} Case;

// Of whole answers, in rising order of worth.
typedef enum { RULING_WRONG, RULING_NO_FAULT_FOUND, RULING_RIGHT } RulingKind;

typedef struct {
    RulingKind kind;
    double score; // higher is better; NAN for none
    char *fault;
} Ruling;

typedef enum {
    MOVE_NONE,    // the line is not a step at all
    MOVE_ILLEGAL, // `reason` says why
    MOVE_LEGAL,
} MoveKind;

typedef struct {
    MoveKind kind;
    char *text;   // the step as the rules would write it
    char *state;  // after it; equal states are equal strings
    bool last;    // no step can follow
    char *answer; // after a last step, unless the rules compose it
    char *reason;
    const char *failure; // the kind of slip that an illegal step is, where the rules name kinds
    bool misreported;    // it is legal, but the line says that it leads to another state
    double confidence;   // the model's own, under rules that weigh steps
} Move;

typedef enum { TRACE_DFS, TRACE_BFS, TRACE_RANDOM } TraceStyle;
typedef enum { LENGTH_SHORT, LENGTH_NORMAL, LENGTH_LONG } TraceLength;

// For Algorithm of Thoughts. Each is optional.
typedef struct {
    // These two do solve the problem, so they serve examples and comparisons, never the search.
    char *(*write_example)(const char *start, TraceStyle style, TraceLength length);
    guint (*count_plain_dfs)(const char *start);
    // Further steps from `state` that the line which led to it takes in shorthand.
    GStrv (*implied_steps)(const char *state, const char *line);
    // The step to start from, of those suggested in `lines`, or NULL. Such a trace is one chain.
    char *(*choose_opening)(const Case *problem, char *const *lines);
    bool (*is_too_early_to_answer)(const char *state);
} TraceRules;

// Every function that returns a string returns a new one. All are thread-safe, and all optional.
struct Rules {
    const char *name;
    guint fields; // how many the input must have, if more than one
    // Puts the fields in a standard form, or fails with what is wrong with them.
    bool (*tidy)(const Case *problem, GError **error);

    // The answer in one line of a reply, or in all of it, in a standard spelling; or NULL.
    char *(*read_line)(const char *line);
    char *(*read_text)(const char *text, bool is_marked);
    Ruling (*judge)(const Case *problem, const char *answer);
    // After the search: {"correct", metrics...}, or NULL if it cannot tell. The answer and the
    // label may be NULL.
    json_t *(*grade)(const Case *problem, const char *answer, const char *label, GError **error);
    bool may_prove_right;                     // `judge` can say RULING_RIGHT
    bool (*lacks_proof)(const Case *problem); // but not of this problem
    bool judges_merges;       // it goes by the parts of a merged answer, where it is given them
    bool answer_is_last_step; // the step at the depth limit is the answer, not one before it

    // The state before any step, or NULL with an error that says what is wrong with the input.
    char *(*start)(const char *input, GError **error);
    Move (*move)(const Case *problem, const char *state, const char *line);
    // The grammar of steps: every legal one, in an order that says nothing of their worth.
    GStrv (*legal_steps)(const char *state);
    // The answer that these legal steps, the last of them final, amount to.
    char *(*compose)(const char *start, const char *const *steps);
    // An unfinished state as an answer, where part of one is worth having.
    char *(*answer_so_far)(const char *state);
    // What to judge in place of the whole state. One that is hopeless makes the state so.
    GStrv (*aspects)(const char *state);
    guint most_aspects;
    bool weighs_steps; // steps come with confidences, which add up and rank them
    TraceRules trace;

    // These two look ahead, so they serve evaluation and never the search.
    bool (*can_be_solved)(const char *state, const char *label);
    // The required fields of a random problem, in order. `size` is 0 for the usual one.
    GStrv (*make_up)(GRand *random, guint size);
};

const Rules *rules_find(const char *name, GError **error);

// The required field at that position.
const char *case_input(const Case *problem, guint index);

// Takes the text.
void case_set_input(const Case *problem, guint index, char *text);

// Right when `errors` is 0; else takes the faults. The score is minus the errors.
Ruling ruling_by_errors(gint64 errors, GPtrArray *faults);

// Adds to a list of faults, which stops growing when it is too long to be of use.
void faults_add(GPtrArray *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);
GPtrArray *faults_new(void);

// {"correct", "error"}
json_t *grade_by_errors(gint64 errors, bool has_answer);

void move_clear(Move *move);
void ruling_clear(Ruling *ruling);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ruling, ruling_clear)

extern const Rules game24_rules, crossword_rules, writing_rules, sort_rules, intersect_rules,
    keywords_rules;
