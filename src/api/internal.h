// What the public handles hold. `eval` and `serve` reach in here, so that they need no public API.
#pragma once

#include "api/options.h"
#include "api/result.h"
#include "search/running.h"
#include "strategies/strategies.h"

// A run starts with its engine's, and they may be changed until it is solved.
typedef struct {
    Sampling sampling;
    guint64 seed;
    Amounts caps;                   // calls are NAN unless the user set them
    bool keeps_apart;               // see SchedulerSetup
    bool always_grades;             // with no label too
    bool is_one_of_many;            // it leaves notices on seeds and reuse to its caller
    const atomic_bool *interrupted; // the run's own `cancelled`, unless many share one
} RunSettings;

struct reckon_engine {
    Runtime runtime;
    RunSettings settings;
    OwnModel own_model;
    bool seed_is_fresh;
    atomic_bool has_listed_a_run;
};

struct reckon_task {
    Task *task;
    OwnChecker checker;
    OwnRules rules;
};

struct reckon_run {
    reckon_engine *engine;
    RunSettings settings;
    Problem *problem;
    Spec spec;
    char *label;
    Person person;
    reckon_watcher *watcher;
    void *payload;
    atomic_bool cancelled;
    char *id;
    gint64 started;
    gint64 next_checkpoint;
    guint checkpointed;   // thoughts
    CallScheduler *calls; // while solving
    Search *search;
    Result *result;
    char *json, *report;
};

// `usual_caps` hold for a problem where the user sets none. With a `host`, which must outlive it,
// it shares that one's store and budget. Both may be NULL.
reckon_engine *engine_open(const reckon_options *given, const char *usual_caps,
                           const reckon_engine *host, GError **error);
// Fails when these caps for a problem, or the command's, count dollars at an unknown price.
bool engine_check_prices(const reckon_engine *engine, const Amounts *caps, GError **error);

bool engine_resolve(const reckon_engine *engine, Spec *spec, const char *text, const Task *task,
                    GError **error);

reckon_run *solver_new(reckon_engine *engine, const Spec *spec);

// Finds what can be found before anything is paid for: first in the problem, then in the model and
// the commands.
bool solver_check_problem(reckon_run *run, GError **error);
bool solver_check_means(const reckon_run *run, bool will_grade, GError **error);

double solver_most_calls(reckon_run *run); // once its problem is checked; may be infinite
bool solver_solve(reckon_run *run, GError **error);

// The code for `fault`, which it takes and hands to the caller. RECKON_OK for NULL.
reckon_code report_error(GError *fault, reckon_error **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_engine, reckon_engine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_task, reckon_task_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_run, reckon_run_free)
