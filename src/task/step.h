// One step by the task's rules. Built-in rules answer at once. Those of a program go through the
// call path, so that they can fail, and a replay finds their word in the store.
#pragma once

#include "calls/scheduler.h"
#include "task/task.h"

typedef struct {
    Future *running; // NULL when `move` is known
    Move move;
} PendingMove;

PendingMove step_start(CallScheduler *calls, const Task *task, const Case *facts, const char *state,
                       const char *line);
// When the rules are broken, it sets the error and gives no move.
Move step_wait(PendingMove pending, CallScheduler *calls, GError **error);
