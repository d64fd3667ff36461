// An evaluation's progress: a bar on a terminal, and a line now and then in a log.
#pragma once

#include "cli/report.h"
#include "eval/runner.h"

typedef struct {
    Progress progress;
    double last_logged;
    gint64 setup_until; // the bar leaves the line to a download until then
} EvalProgressView;

// For a Runner whose payload is a EvalProgressView.
void eval_progress_show(const EvalProgress *progress, void *payload);
void eval_progress_pass_event(const reckon_event *event, void *payload);

// What has been spent so far, in words.
char *eval_progress_spending(const EvalProgress *progress);
