// The graph of thoughts that every strategy grows. It does no I/O. It is true that:
// - a thought's id is its position, and so is an exchange's;
// - the first thought is the input, and only it has no parent;
// - every parent is in the graph and has a smaller id, so there is no cycle;
// - `hops` is one more than the greatest of the parents';
// - the exchanges that a thought refers to are the graph's.
#pragma once

#include "base/chat_message.h"

typedef enum {
    KIND_INPUT,  // the root
    KIND_PART,   // a slice of the input
    KIND_STEP,   // part of the way
    KIND_ANSWER, // ends its path
} ThoughtKind;

typedef enum {
    THOUGHT_KEPT,
    THOUGHT_MERGED,     // equal to an earlier thought, which stands for it
    THOUGHT_PRUNED,     // lost to better ones, or led nowhere
    THOUGHT_INVALID,    // rejected by the rules or the check
    THOUGHT_TRUNCATED,  // the reply hit its token limit
    THOUGHT_UNREADABLE, // the reply held nothing of the kind asked for
    THOUGHT_REFUSED,    // the model or its service declined
    THOUGHT_FAILED,     // the call brought no reply
    THOUGHT_STATUS_COUNT,
} ThoughtStatus;

// One call as the graph remembers it.
typedef struct {
    guint id;
    char *name;   // of the prompt
    char *prompt; // the last user message
    GStrv replies;
    GStrv reasoning; // for each reply; NULL when none shows any
    gint64 prompt_tokens, completion_tokens, reasoning_tokens;
    gint64 reused_tokens, cache_write_tokens; // of the prompt tokens
    gint64 requests; // that brought its replies, each of which read the prompt
    double *shares;  // for each reply, its part of all that was written
} Exchange;

// How good a thought is. The three are on different scales, and are never compared with each other.
typedef struct {
    double check; // higher is better, on the check's own scale; NAN for none
    double value; // the judge's or a person's, from 0 to 1; NAN for none
    guint votes;  // samples that reached this answer; 0 when they are not counted
    bool is_cost; // a lower score of the check's is the better one
} Scores;

typedef struct Thought Thought;
struct Thought {
    guint id;
    ThoughtKind kind;
    ThoughtStatus status;
    GPtrArray *parents; // Thought, all with smaller ids
    guint hops;         // the longest path from the input: the latency of Besta et al.
    char *text;
    char *state;  // what the rules know after this thought; NULL without rules
    json_t *node; // the same from a user's rules (rules/node.h), or where an answer's moves lead
    char *answer; // of a KIND_ANSWER thought
    ChatMessage *message; // under a chat: the reply as its client gets it; else NULL
    char *scope;          // the slice of the input that it covers; NULL for all of it
    double confidence;    // the model's own, summed over its proposals; 0 for none
    Scores scores;
    char *reason;  // for the status or the score
    char *remark;  // on its reply, for the feedback of its check; or NULL
    char *working; // of a search inside another, which ended with this thought; or NULL
    const Thought *merged_into;
    const Exchange *made_by; // with `sample`, the reply that this thought was read from
    guint sample;
    const Exchange *scored_by;
};

typedef struct {
    GPtrArray *thoughts;       // Thought by id; the first is the input
    GPtrArray *exchanges;      // Exchange by id
    GPtrArray *in_added_order; // the thoughts as they were added, which no renumbering changes
} Graph;

Graph *graph_new(const char *input);
void graph_free(Graph *graph);
Thought *graph_root(const Graph *graph);

// A thought gets its id when it joins a graph, so it can be prepared first and then left out.
Thought *thought_new(ThoughtKind kind, const char *text, Thought *parent);
void thought_add_parent(Thought *thought, Thought *parent);
void thought_free(Thought *thought);
Thought *graph_add(Graph *graph, Thought *thought);
Exchange *graph_add_exchange(Graph *graph, const char *name, const char *prompt);

// Renumbers the thoughts in this order, which has each of them once and parents first. Exchanges
// follow the thoughts that refer to them.
void graph_reorder(Graph *graph, const GPtrArray *thoughts);

// Moves all of `other` in, and leaves that empty. Its input gives way to `stand_in`.
void graph_graft(Graph *graph, Graph *other, Thought *stand_in);
// Aborts a checked build unless all that is said above holds.
void graph_check(const Graph *graph);

// Sets the status, and the reason unless that is NULL.
void thought_mark(Thought *thought, ThoughtStatus status, const char *reason);

// Ranks, the best first: those with a check's score by that, and then the rest by votes and value.
int scores_compare(Scores a, Scores b);
int thought_compare(const Thought *a, const Thought *b);
// The same for two numbers from 0. NAN was not judged hopeless, so it goes before 0.
int compare_values(double a, double b);
bool thought_has_check_score(const Thought *thought);
// The one number that users see: the check's score, else the value, else the votes; or NAN.
double thought_shown_score(const Thought *thought);

// The list of tools that its message calls, or NULL.
const json_t *thought_tool_calls(const Thought *thought);

// The first parent, or NULL for the input.
Thought *thought_parent(const Thought *thought);

// The thoughts from the input (left out) to `thought`, by first parents.
GPtrArray *thought_path(const Thought *thought);

// How many thoughts have a path to `thought`, the input among them.
guint thought_volume(const Thought *thought);

const char *thought_kind_name(ThoughtKind kind);
const char *thought_status_name(ThoughtStatus status);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thought, thought_free)
