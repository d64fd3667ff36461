// Runs a study's trials side by side.
#pragma once

#include "eval/row_file.h"
#include "eval/tally.h"

typedef struct {
    const Study *study;
    Tally *tally;  // may be NULL
    RowFile *rows; // likewise
    guint parallel;
    const atomic_bool *interrupted;

    // The watcher is told one event at a time, and may read the progress meanwhile.
    reckon_progress *progress;
    reckon_watcher *watcher;
    void *payload;
    bool tells_rows;
    // By trial, or NULL. Gets the result of each that no shared budget or Ctrl-C cut short.
    TrialResult **finished;
    OwnSearch own_search; // for every run; its `trial` is filled in
} Runner;

// Returns how it stopped. With RECKON_STOP_ERROR, `error` says why.
reckon_stop runner_run(const Runner *runner, GError **error);

// Brings the time and the spending up to date, and tells the watcher.
void progress_tell(reckon_progress *progress, reckon_engine *engine, gint64 started,
                   reckon_watcher *watcher, void *payload);
