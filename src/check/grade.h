// Grading: whether an answer is right, by the label. It comes after the search, which never sees
// one.
#pragma once

#include "check/check.h"
#include "read/answers/label.h"

// Reads the label for this problem, before any answer is graded. Fails when grading could not use
// it.
bool grade_prepare(const Problem *problem, Label *label, GError **error);

typedef struct {
    Grade grade;  // where it is known at once
    Check *check; // else what will tell
} Grading;

// The thought may be NULL. `known` is its check, if it has had one.
Grading grade_start(CallScheduler *calls, const Problem *problem, const Thought *thought,
                    const Label *label, const Check *known);

// GRADE_NONE comes with an error. A failing command may be crashing, so its standard error joins
// the `warnings`, unless that is NULL.
Grade grade_finish(Grading *grading, CallScheduler *calls, const Task *task, GPtrArray *warnings,
                   GError **error);
