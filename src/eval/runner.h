// Runs a study's trials side by side.
#pragma once

#include "eval/row_file.h"
#include "eval/tally.h"

typedef struct {
    guint done, total;
    guint afresh; // of those done, the ones that called the model, which tell the time left
    double seconds;
    Usage spent;
} EvalProgress;

typedef struct {
    const Study *study;
    Tally *tally;
    RowFile *rows; // may be NULL
    guint parallel;
    const atomic_bool *interrupted;

    // These run one at a time.
    void (*show_progress)(const EvalProgress *progress, void *payload);
    reckon_watcher *watcher; // for notices and set-up
    void *payload;
} Runner;

// Returns how it stopped. With RECKON_STOP_ERROR, `error` says why.
reckon_stop runner_run(const Runner *runner, EvalProgress *progress, GError **error);
