// An evaluation from its settings to its summary: what a reckon_eval holds.
#pragma once

#include "eval/runner.h"

typedef struct Batch Batch;

struct reckon_eval {
    reckon_options *options;           // its settings
    bool keeps_answers, tunes, learns; // the switches "report", "tune" and "learn"
    bool is_batch;                     // the switch "batch"
    reckon_observer_table observer;
    atomic_bool cancelled;

    Columns columns;
    Data *data;
    Study study;
    bool is_prepared, has_run;
    Tally *tally;
    reckon_progress progress;
    json_t *summary;
    char *chosen; // the strategy that a tuning picked, or that uses what was learned; or NULL
    LearnedJudge *judge; // that was learned, or NULL
    Batch *batch;        // under "batch", once the data is open; src/batch makes and frees it
    char *text;          // last lent
};

reckon_eval *evaluation_for(const Task *task);
void evaluation_close(reckon_eval *eval);
bool evaluation_set(reckon_eval *eval, const char *name, const char *value, GError **error);
// With `text`, the path is only a name.
bool evaluation_read(reckon_eval *eval, const char *path, const char *text, GError **error);
bool evaluation_prepare(reckon_eval *eval, reckon_engine *engine, GError **error);
char *evaluation_plan(const reckon_eval *eval, bool as_json, GError **error);

// Runs the trials that it wants, sets the progress's stop, and returns its members of the summary.
typedef json_t *RunTrials(reckon_eval *eval, const Runner *runner, GError **error);
RunTrials evaluation_compare; // runs them all
bool evaluation_run(reckon_eval *eval, RunTrials *run_trials, GError **error);

// The steps that a batch shares.

// `label` is the label's column, "none", or NULL for the task's.
bool evaluation_open_data(reckon_eval *eval, const char *path, const char *text, const char *label,
                          GError **error);
bool evaluation_read_rows(reckon_eval *eval, GError **error);
bool evaluation_check_ready(const reckon_eval *eval, GError **error);
void evaluation_begin(reckon_eval *eval);
// How many problems to solve at once. `spec` is the only strategy, or NULL where there are several.
guint evaluation_parallel(const reckon_eval *eval, const Spec *spec);
// A reckon_watcher whose payload is the evaluation.
void evaluation_pass_event(const reckon_event *event, void *payload);
