// What every strategy works with: one problem, its call path and its graph.
#pragma once

#include "check/check.h"
#include "search/common_params.h"
#include "task/prompt.h"
#include "thoughts/graph.h"

// The user's choices, which come before the task's.
typedef struct {
    guint max_tokens;          // 0 when not given
    double temperature;        // NAN when not given
    guint most_tokens;         // a client's limit, which lowers any other; 0 when not given
    guint raised_tokens;       // what that raises a built-in limit to
    const Request *context;    // a conversation that every prompt is to continue; may be NULL
    bool relays, keeps_fences; // see reckon_run_set_option
    bool previews;             // a lone reply is told to the watcher as it is written
    bool is_conversational;    // `auto` may answer by `reply`, for a person to read
    DepthSet kept_depths;      // at which a learned judge will read the chains that are written
} Sampling;

// Scores a thought from 0 to 10, or ends the search with NAN.
typedef struct {
    double (*score)(const char *input, const char *thought, void *payload);
    void *payload;
} Person;

// The answers of a search, and what their checks and a person have said of them.
typedef struct {
    GPtrArray *candidates;     // Thought: those that may be the result, in logical order
    Thought *chosen;           // the candidate that the strategy picked; may be NULL
    Thought *solution;         // the first candidate that was proved right; see search_is_solved
    Scores best_scores;        // of the answers that have passed
    GHashTable *checks;        // a Thought to its Check
    GHashTable *person_scores; // a question to the person's score
    char *last_crash;          // what the last check that may have crashed wrote
    bool has_told_of_crash;
} SearchAnswers;

typedef struct {
    guint visited;       // distinct legal states reached
    guint expanded;      // of those, the ones that next steps were asked for
    guint unscored;      // states that the evaluator gave no verdict on
    guint dropped_lines; // lines of replies that held no thought
} SearchCounts;

// What the result says beside its answer.
typedef struct {
    json_t *notes, *warnings; // lists of texts
    json_t *details;          // further members of the result; no decision reads them
    guint votes, voters;      // the winner's votes, and the samples drawn; 0 without a vote
    // For each field that had a vote of its own, the votes for its value. `votes` is the fewest.
    GHashTable *field_votes;
    double confidence;         // the probability of the chosen choice; NAN where there is none
    const char *failure_class; // the strategy's name for the way it went wrong; may be NULL
    double *ratings;    // the judge's of the answer, in the task's order; NULL unless it was asked
    double model_score; // their harmonic mean, where there are any; NAN if one was unreadable
    char *working;      // what a person can check the result by; owned, and may be NULL
    bool is_incomplete; // the answer leaves out part of the input
    bool has_no_single_answer; // a solver found none or several, from a translation beyond doubt
    bool is_escalated;
} SearchReport;

// From 0 to 1: the answer's share of the votes, or else its confidence. NAN with neither.
double report_agreement(const SearchReport *report);
// Whether there is an agreement, and it is below the bar.
bool agreement_is_below(double agreement, double bar);

struct Search {
    // What it is given.
    CallScheduler *calls;
    const Problem *problem;
    const Task *task;
    Spec spec;
    Sampling sampling;
    Person person;
    const char *oracle_label; // set under oracle=on alone
    char *label;              // of a search inside another, which keeps its samples apart; or NULL
    const Overflow *refusal;  // the sizes, if the model has refused the whole input; else NULL

    // What it finds.
    Graph *graph;
    GHashTable *exchanges; // a Future to its Exchange in the graph
    SearchAnswers answers;
    SearchCounts counts;
    SearchReport report;
    GError *stop;    // why the search could not go on, once a strategy has met it
    GError *failure; // the last error that cost only one thought
};

// What to ask, and whom.
typedef struct {
    ModelRole role;
    PromptId prompt;
    Bindings bindings;
    guint samples;    // 0 is one
    const char *draw; // another label gives other samples; may be NULL
} Query;

// A call to the model.
typedef struct Ask {
    Future *future;
    PromptId prompt;
    const Reply *reply; // once waited for
    GError *error;      // why samples are missing from it
} Ask;

Search *search_new(CallScheduler *calls, const Problem *problem, const Spec *spec,
                   const Sampling *sampling);
void search_free(Search *search);

// Whether an answer that was put forward has the evidence for `solved`.
bool search_is_solved(const Search *search);

// Whether the strategy should return: it is solved, or can go no further.
bool search_is_over(const Search *search);

// If not, the order in which its calls are made cannot change which of them are.
bool search_may_reach_cap(const Search *search);

// Random numbers that only the seed, the problem and `label` decide.
GRand *search_random(const Search *search, const char *label);

// Ends the search, unless the error is NULL or costs only one thought.
void search_note_error(Search *search, const GError *error);
// The same for an error from the rules.
void search_note_rules_error(Search *search, const GError *error);

// What the rules make of each line, as a Move; or of one. Broken rules end the search.
GArray *search_steps(Search *search, const Thought *from, char *const *lines);
Move search_step(Search *search, const Thought *from, const char *line);

// The task's prompt about `problem`, which is the search's or a part of it, as a request for
// `samples` replies: to be adjusted and then asked.
Request *search_request(Search *search, const Problem *problem, PromptId prompt,
                        const Bindings *bindings, guint samples);
// Whether neither the user nor the task has set the temperature.
bool search_may_choose_temperature(const Search *search);
// Asks for the likeliest reply, where it may choose. A client's chat is left as it came.
void search_make_greedy(const Search *search, Request *request);
Ask *search_ask(Search *search, ModelRole role, PromptId prompt, Request *request,
                const char *draw);
// Both at once, about the whole problem.
Ask *search_start(Search *search, const Query *query);
// One greedy reply, straight from the input.
Ask *search_start_likeliest(Search *search, PromptId prompt);
const Reply *search_wait(Search *search, Ask *ask);

// Made when a thought first refers to it.
const Exchange *search_exchange(Search *search, const Ask *ask);
void ask_free(Ask *ask);

// A thought, outside the graph as yet, that records why a sample cannot be used at all: its
// call failed, or it was refused or cut off. NULL when it can, or was never sent.
Thought *search_unusable(const Ask *ask, guint index, ThoughtKind kind, Thought *parent);

// A thought, outside the graph as yet, for the answer in `text`; unreadable if there is none.
Thought *search_read_answer(Search *search, const char *text, Thought *parent);
// Gives that answer to a thought that has none.
void search_find_answer(Search *search, Thought *thought, const char *text);

// A thought of that kind, outside the graph as yet, for any sample. NULL if it was never sent.
Thought *search_read_sample(Search *search, const Ask *ask, guint index, ThoughtKind kind,
                            Thought *parent);

// Adds a thought to the graph as read from that sample. `ask` is NULL if no model wrote it.
Thought *search_add(Search *search, Thought *thought, const Ask *ask, guint sample);

// Waits, adds a thought of that kind for each whole sample, and returns the usable ones.
GPtrArray *search_read_samples(Search *search, Ask *ask, ThoughtKind kind, Thought *parent);

// Asks, and reads the samples in the same way.
GPtrArray *search_sample(Search *search, const Query *query, ThoughtKind kind, Thought *parent);
// The same for whole answers, straight from the input.
GPtrArray *search_sample_answers(Search *search, PromptId prompt, guint samples, const char *draw);
// The same for the next wave of chains: `wanted`, or as many as the budget has room for. `drawn`
// counts the samples of all waves.
GPtrArray *search_sample_wave(Search *search, guint wanted, guint *drawn);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ask, ask_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)
