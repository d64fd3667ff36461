// Exact knowledge of one puzzle or domain, such as the Game of 24. Rules verify steps and answers;
// they never look ahead. Those of the papers are in src/papers, and a user's own in
// src/kinds/steps.
#pragma once

#include "base/json.h"
#include "thoughts/graph.h"

typedef struct Rules Rules;
struct CallScheduler;
struct Problem;

// One problem, or a part of one, as the rules see it.
typedef struct {
    const Rules *rules;
    json_t *fields;           // name to text
    char *const *names;       // of the required fields, in the task's order
    const char *start;        // the first state, under rules with steps
    const char *const *parts; // the answers that the one being judged was merged from, or NULL
    const json_t *node;       // where the moves of the answer being judged lead, or NULL
    bool may_overwrite;       // a step may undo earlier ones
} RulesInput;

// Of whole answers, in rising order of worth.
typedef enum { RULES_WRONG, RULES_NO_ERROR_FOUND, RULES_RIGHT } RulesVerdictKind;

typedef struct {
    RulesVerdictKind kind;
    double score;   // higher is better; NAN for none
    char *feedback; // what is wrong with the answer, or NULL
} RulesVerdict;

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
    const char *failure; // the class of error that an illegal step is, where the rules name classes
    bool misreported;    // it is legal, but the line says that it leads to another state
    double confidence;   // the model's own, under rules that weigh steps
    json_t *node;        // after it, under rules that have nodes
} Move;

// GRADE_NONE is the lack of a grade; GRADE_UNKNOWN is that of an answer that nothing can judge.
typedef enum { GRADE_NONE, GRADE_UNKNOWN, GRADE_WRONG, GRADE_CORRECT } GradeVerdict;

// A figure of the task's own.
typedef struct {
    const char *name;
    double value;  // NAN when it is unknown
    bool is_count; // it is written as an integer
} Metric;

// What hindsight says of an answer.
typedef struct {
    GradeVerdict verdict;
    Metric metrics[4];     // at most three, and then one with no name
    bool timed_out;        // it is wrong only in that its grading took too long
    bool may_have_crashed; // the command that failed it wrote only to standard error
} Grade;

typedef enum { TRACE_DFS, TRACE_BFS, TRACE_RANDOM } TraceStyle;
typedef enum { LENGTH_SHORT, LENGTH_NORMAL, LENGTH_LONG } TraceLength;

// For Algorithm of Thoughts.
typedef struct {
    // These two do solve the problem, so they serve examples and comparisons, never the search.
    char *(*write_example)(const char *start, TraceStyle style, TraceLength length);
    guint (*count_plain_dfs)(const char *start);
    // Further steps from `state` that the line which led to it takes in shorthand.
    GStrv (*implied_steps)(const char *state, const char *line);
    // The step to start from, of those suggested in `lines`, or NULL. Such a trace is one chain.
    char *(*choose_opening)(const RulesInput *problem, char *const *lines);
    bool (*is_too_early_to_answer)(const char *state);

    // For a guided trace.
    bool names_moves_by_state; // its line has only the state that a move leads to
    // These three go together. The line of a state that has only last moves gives the end that
    // comes nearest to the goal, so the model can be asked beforehand whether that will be the goal
    // itself.
    const char *goal;
    bool (*has_only_last_moves)(const char *state);
    char *(*nearest_end)(const char *state); // asked only once the state's ends are checked
} TraceRules;

// Every member is optional. The functions are thread-safe, and return new strings.
struct Rules {
    const char *name;
    void (*free)(Rules *rules); // where they were made for one task, which then owns them
    bool calls_program;         // they are functions of the program that uses the library

    // The input.
    guint fields; // how many it must have, if more than one
    // Puts the fields in a standard form, or fails with what is wrong with them.
    bool (*tidy)(const RulesInput *problem, GError **error);

    // Steps. The state before any step, or NULL with an error that says what is wrong with the
    // input.
    char *(*start)(const char *input, GError **error);
    Move (*step)(const RulesInput *problem, const char *state, const char *line);
    // In place of `step`, for rules that may be slow or broken: sets the Move of each line, by way
    // of the journal, so that a replay need not ask them.
    void (*journalled_steps)(struct CallScheduler *calls, const struct Problem *problem,
                             const Thought *from, char *const *lines, Move *moves, GError **error);
    // The grammar of steps: every legal one, in an order that says nothing of their worth.
    GStrv (*moves)(const char *state);
    bool has_nodes; // each state is a node (rules/node.h), which may list moves and have a score

    // Answers. The one in a line of a reply, or in all of it, in a standard spelling; or NULL.
    char *(*read_line)(const char *line);
    char *(*read_text)(const char *text, bool is_marked);
    // The answer that these legal steps, the last of them final, amount to.
    char *(*compose)(const char *start, const char *const *steps);
    // An unfinished state as an answer, where part of an answer is worth having.
    char *(*answer_so_far)(const char *state);
    bool answer_is_last_step; // the step at the depth limit is the answer, not one before it

    RulesVerdict (*judge)(const RulesInput *problem, const char *answer);
    bool may_prove_right;                           // `judge` can say RULES_RIGHT
    bool (*lacks_proof)(const RulesInput *problem); // but not of this problem
    bool judges_merges; // `judge` goes by the parts of a merged answer, where it is given them
    // An answer of counts, with each name that it has counted in the input.
    char *(*recount)(const RulesInput *problem, const char *answer);

    // Valuing. What to judge in place of the whole state; one that is hopeless makes the state so.
    GStrv (*aspects)(const char *state);
    guint most_aspects;
    bool weighs_steps; // steps come with confidences, which add up and rank them
    TraceRules trace;

    // Hindsight, which serves evaluation and never the search.
    // GRADE_NONE if it cannot tell. The answer and the label may be NULL.
    Grade (*grade)(const RulesInput *problem, const char *answer, const char *label,
                   GError **error);
    bool (*can_be_solved)(const char *state, const char *label);
    // The required fields of a random problem, in order. `size` is 0 for the default.
    GStrv (*generate_problem)(GRand *random, guint size);
};

// The required field at that position.
const char *rules_input_field(const RulesInput *problem, guint index);

// Takes the text.
void rules_input_set_field(const RulesInput *problem, guint index, char *text);

// Right when `errors` is 0. Takes the list of messages. The score is minus the errors.
RulesVerdict rules_verdict_by_errors(gint64 errors, GPtrArray *messages);

// A list of what is wrong with an answer, which stops growing when it is too long to be of use.
GPtrArray *error_list_new(void);
void error_list_add(GPtrArray *messages, const char *format, ...) G_GNUC_PRINTF(2, 3);

// With the metric "error".
Grade grade_by_errors(gint64 errors, bool has_answer);

json_t *metric_to_value(const Metric *metric);

void move_clear(Move *move);
void rules_verdict_clear(RulesVerdict *verdict);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RulesVerdict, rules_verdict_clear)
