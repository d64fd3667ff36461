// What the public handles hold, and the work behind the public functions.
#pragma once

#include "config/callbacks.h"
#include "config/options.h"
#include "read/answers/label.h"
#include "search/run_strategy.h"
#include "solve/outcome.h"
#include "solve/speed.h"
#include "strategies/strategies.h"

// What searches in place of a run's strategy.
typedef struct {
    void (*search)(reckon_run *run, guint trial, void *payload); // NULL leaves it to the strategy
    void *payload;
    guint trial; // the run's place in its study
} OwnSearch;

// A run starts with its engine's, and they may be changed until it is solved.
typedef struct {
    Sampling sampling;
    guint64 seed;
    Amounts caps;        // calls are NAN unless the user set them
    bool keeps_apart;    // see SchedulerSetup
    bool stores_nothing; // likewise
    bool is_for_client;  // likewise
    bool is_batch_run;   // it leaves notices on seeds and reuse to its caller
    // What tells a row of a data set from the others, so that it is stored only once; else NULL.
    const char *row;
    bool is_trial; // of an evaluation: its input has been reviewed, and it is graded with no label
                   // too
    ReplyPool *pool;                // of a sweep; else NULL
    const atomic_bool *interrupted; // the run's own `cancelled`, unless many share one
    OwnSearch own_search;
} RunSettings;

#define DEFAULT_MIN_AGREEMENT 0.8

struct reckon_engine {
    Runtime runtime;
    RunSettings settings;
    reckon_engine_info info;
    reckon_model_table *own_model;
    double min_agreement; // as the user set it, or NAN
    bool seed_is_fresh;
    atomic_bool has_listed_a_run;
};

struct reckon_task {
    Task *task;
    reckon_task_info info;
    char *input_schema;
    reckon_task_table checker, grader;
    GArray *tables;        // reckon_task_table: all that it was given, to destroy
    GPtrArray *strategies; // OwnStrategy
};

struct reckon_run {
    reckon_engine *engine;
    RunSettings settings;
    Problem *problem;
    Spec spec;
    Label label;
    Request *conversation; // NULL until it has a message
    Person person;
    reckon_watcher *watcher;
    void *payload;
    GArray *tables; // reckon_observer_table: all that it was given, to destroy
    atomic_bool cancelled;
    char *id;

    gint64 started;
    ModelSpeed speed;      // the generator's, once a front end has asked for it; else zeros
    CallProgress progress; // as it was when the search ended
    gint64 next_checkpoint;
    guint checkpointed;   // thoughts
    bool is_listed;       // in the store
    CallScheduler *calls; // while solving
    Search *search;
    Outcome *outcome;

    // What was last lent.
    char *json, *report;
    reckon_estimate estimate;
    reckon_thought thought;
};

// With a `host`, which must outlive it, it shares that one's store and budget.
reckon_engine *engine_open(const reckon_options *given, const reckon_engine *host, GError **error);
void engine_free(reckon_engine *engine);
bool engine_load(reckon_engine *engine, const Observer *observer, GError **error);
// Fails when these caps for a problem, or the command's, count dollars at an unknown price.
bool engine_check_prices(const reckon_engine *engine, const Amounts *caps, GError **error);
// The agreement below which an answer is in doubt.
double engine_min_agreement(const reckon_engine *engine);
bool engine_resolve(const reckon_engine *engine, Spec *spec, const char *text, const Task *task,
                    GError **error);

reckon_run *solver_new(reckon_engine *engine, const Spec *spec);
void solver_free(reckon_run *run);
bool solver_set_option(reckon_run *run, const char *name, const char *value, GError **error);
// Finds what can be found before anything is paid for: first in the problem, which gives the run
// its estimate, then in the model and the commands.
bool solver_check_problem(reckon_run *run, GError **error);
bool solver_check_prerequisites(const reckon_run *run, bool will_grade, GError **error);
char *solver_plan(reckon_run *run, bool as_json, GError **error);
char *solver_lint_task(reckon_run *run, guint *error_count, GError **error);
bool solver_solve(reckon_run *run, GError **error);

// `requests` are the first that it would send, and `cap` its cap on calls.
char *dry_run_report(const CostEstimate *estimate, const Model *model, const GPtrArray *requests,
                     double cap, bool as_json);
char *task_lint_report(Search *search, guint *errors, GError **error);

RunFacts run_facts(const reckon_run *run);
bool record_start(reckon_run *run, GError **error);
// Stores the graph so far, for whoever is watching, in a bounded share of the time.
void record_progress(reckon_run *run);
// `keys` are of the entries that it has read. Any failure is the outcome's.
void record_end(reckon_run *run, GPtrArray *keys, bool has_written);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_engine, engine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_run, solver_free)
