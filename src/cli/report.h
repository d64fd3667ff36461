// What `solve` tells people: progress while it runs, and the outcome.
#pragma once

#include "cli/status_line.h"

typedef struct {
    reckon_run *run; // that is being solved, or NULL
    StatusLine line;
    GString *reply;      // what has been written of a lone reply; NULL until it begins
    bool is_plain_reply; // it is the answer, and not working
    bool may_use_output; // for that: standard output is a terminal, and is not for JSON
    bool hides_reply;
    FILE *screen;     // that is showing it; else NULL
    bool is_mid_line; // there
    double last_drawn;
    char *last_setup, *last_best; // what a log was last told
    bool logs_best;
} Progress;

// A reckon_watcher whose payload is a Progress.
void report_event(const reckon_event *event, void *payload);
// Ends the status line, and the line of a reply that was being shown.
void progress_end(Progress *progress);
void progress_clear(Progress *progress);

typedef enum {
    REPORT_FULL,
    REPORT_DIFF,  // the answer says what changed, so the replies that led to it are left out
    REPORT_BRIEF, // for a person who only wants the answer
} ReportStyle;

// The answer goes to standard output and the rest to standard error. What `progress` has shown is
// not repeated, and what it holds of an unfinished reply is kept.
void report_result(const reckon_result *result, RunRows rows, ReportStyle style,
                   Progress *progress);
// That much alone: the answer, which may be NULL, or else what was written of it.
void report_reply(const char *whole, Progress *progress);
void report_warnings(const reckon_result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)
