// What `solve` tells people: progress while it runs, and the outcome.
#pragma once

#include "frontend/library.h"

typedef struct {
    double last_drawn;
    char *last_setup, *last_best; // what a log was last told
    bool logs_best;
} Progress;

// A reckon_watcher whose payload is a Progress.
void report_event(const reckon_event *event, void *payload);
void progress_clear(Progress *progress);

// The answer goes to standard output and the rest to standard error.
void report_result(const reckon_result *result, RunRows rows, bool is_diff);
void report_warnings(const reckon_result *result);
