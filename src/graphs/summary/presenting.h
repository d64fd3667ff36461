// Turns the best draft of a summary into the answer: with sources, and in the user's language.
#pragma once

#include "graphs/summary/brief.h"
#include "graphs/summary/room.h"
#include "read/summary/points.h"

typedef struct {
    const SummaryBrief *brief;
    GPtrArray *notes; // Thought: those on the parts, in order; empty if the text was read whole

    GPtrArray *points;  // Point: of the draft
    GPtrArray *sources; // for each of those, a GArray of Range
} Presenting;

// Ends the job with the answer, and sets the result's `sources`, `points` and `working`. The
// Presenting must last as long as the job.
void presenting_finish(Job *job, Presenting *presenting);

// Finds the sources of the draft, which is the job's one input, and goes on at `next` once any
// translations are there. That step must call presenting_finish.
void presenting_start(Job *job, Presenting *presenting, JobStep *next);
void presenting_clear(Presenting *presenting);

// The most calls that translating can take.
guint presenting_most_calls(const SummaryBrief *brief);
