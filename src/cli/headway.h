// An evaluation's progress: a bar on a terminal, and a line now and then in a log.
#pragma once

#include "cli/report.h"
#include "eval/runner.h"

typedef struct {
    Progress progress;
    double last_logged;
    gint64 setup_until; // the bar leaves the line to a download until then
} HeadwayView;

// For a Runner whose payload is a HeadwayView.
void headway_show(const Headway *headway, void *payload);
void headway_pass_event(const reckon_event *event, void *payload);

// What has been spent so far, in words.
char *headway_spending(const Headway *headway);
