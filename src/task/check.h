// Checks one answer: by the task's rules at once, then by its command, beside the model calls.
#pragma once

#include "run/run.h"
#include "task/problem.h"

// In rising order of worth.
typedef enum {
    CHECK_FAILED,
    CHECK_UNFINISHED, // the run stopped first, or the command is broken
    CHECK_ABSENT,     // the task has none
    CHECK_PASSED,
} CheckOutcome;

typedef struct {
    Future *running; // NULL once the rest is known
    CheckOutcome outcome;
    double score; // NAN unless the command gave one
    char *feedback;
    char *errors; // the command's standard error, if it wrote any
} Check;

Check *check_start(Run *run, const Problem *problem, const char *answer);

// Waits for the outcome. False, with the error, when the run must stop.
bool check_wait(Check *check, Run *run, const Task *task, GError **error);

// Fails when the check command's program is not there, so that no call is paid for in vain.
bool check_can_run(const Task *task, GError **error);

void check_free(Check *check);
