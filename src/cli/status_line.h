// The words of the status line, for a run that is under way.
#pragma once

#include "frontend/library.h"

enum { RATE_SAMPLES = 8 };

// What the line remembers between events, for its rates. It starts as zeros.
typedef struct {
    double seconds[RATE_SAMPLES]; // of the last few moments, in a ring
    gint64 written[RATE_SAMPLES]; // tokens, at each of them
    guint samples;                // taken so far
    double reading_since;         // when the prompts that are being read began to be
    gint64 read_before;           // tokens that had been read by then
} StatusLine;

// "[####------]"
char *status_bar(gint64 done, gint64 total);
// "0:42" or "1:02:03"
char *status_clock(double seconds);

char *status_of_setup(const reckon_event *event);
char *status_of_search(StatusLine *line, const reckon_event *event, const RunActivity *activity);
