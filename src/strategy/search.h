// What every strategy works with: one problem, its call path and its graph.
#pragma once

#include "graph/graph.h"
#include "strategy/spec.h"
#include "task/check.h"
#include "task/prompt.h"

// The user's choices, which come before the task's.
typedef struct {
    guint max_tokens;   // 0 when not given
    double temperature; // NAN when not given
} Sampling;

typedef struct {
    Thought *thought;
    Check *check;
} Finding;

struct Search {
    Run *run;
    const Problem *problem;
    const Task *task;
    Spec spec;
    Sampling sampling;
    Graph *graph;
    GArray *findings; // Finding: the answers put forward, in logical order
    bool solved;      // one of them passed an exact check
    GError *stop;     // why the search could not go on, once a strategy has met it
    GError *failure;  // the last call that failed on its own
    guint visited;    // distinct legal states reached
    guint expanded;   // of those, the ones that next steps were asked for
    guint dropped_lines;
    guint unscored; // states that the evaluator gave no verdict on
};

// A call to the model. `exchange` is made when a thought first refers to it.
typedef struct {
    Future *future;
    PromptId prompt;
    const Reply *reply; // once waited for
    GError *error;      // why samples are missing from it
    Exchange *exchange;
} Ask;

Search *search_new(Run *run, const Problem *problem, const Spec *spec, const Sampling *sampling);
void search_free(Search *search);

// Whether the strategy should return: it is solved, or can go no further.
bool search_is_over(const Search *search);

// The task's prompt as a request for `samples` replies, to be adjusted and then asked.
Request *search_request(const Search *search, PromptId prompt, const Bindings *bindings,
                        guint samples);
Ask *search_ask(Search *search, PromptId prompt, Request *request, const char *draw);
const Reply *search_wait(Search *search, Ask *ask);
const Exchange *search_exchange(Search *search, Ask *ask);
void ask_free(Ask *ask);

// A thought, outside the graph as yet, that records why a sample cannot be used at all: its
// call failed, or it was refused or cut off. NULL when it can, or was never sent.
Thought *search_unusable(const Ask *ask, guint index, ThoughtKind kind, Thought *parent);

// A thought, outside the graph as yet, for the answer in `text`; unreadable if there is none.
Thought *search_read_answer(const Search *search, const char *text, Thought *parent);

// Adds a thought to the graph as read from that sample.
Thought *search_add(Search *search, Thought *thought, Ask *ask, guint sample);

// Asks `prompt` for whole answers from the input, and adds a thought for each sample.
GPtrArray *search_sample_answers(Search *search, PromptId prompt, guint samples);

// Waits for the answer's check, which it takes, and puts the answer forward.
// With `check` NULL it starts one.
void search_put_forward(Search *search, Thought *answer, Check *check);

// The best answer put forward, or NULL.
const Finding *search_best(const Search *search);

// Orders thoughts from the highest score. An unscored one was not judged hopeless, so it goes
// before those that were. Equal thoughts compare as 0.
int thought_compare_scores(const Thought *a, const Thought *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ask, ask_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)
