// An evaluation's progress: a bar on a terminal, and a line now and then in a log.
#pragma once

#include "cli/report.h"

#include <glib.h>

typedef struct {
    const reckon_eval *eval;
    Progress progress;
    double last_logged;
    gint64 resumed;     // runs done before the first that needed a new reply
    gint64 setup_until; // the bar leaves the line to a download until then
} EvalProgressView;

// A reckon_watcher whose payload is an EvalProgressView.
void eval_progress_watch(const reckon_event *event, void *payload);
// An estimate, such as "1:05". It has to be asked from the evaluation's start.
char *eval_progress_time_left(EvalProgressView *view, const reckon_progress *progress);
// What has been spent so far, in words.
char *eval_progress_spending(const reckon_progress *progress);
