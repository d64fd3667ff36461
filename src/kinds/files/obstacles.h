// Tells a check that cannot run from one that fails because of the code.
#pragma once

#include "kinds/files/workspace.h"

typedef struct {
    char *advice;    // what is in the way, and what would help; NULL if nothing seems to be
    bool is_certain; // no rewrite can get past it; or else it may be the very bug
} Obstacle;

// `start` is the check of the files as they are, and `result` is what its command gave.
Obstacle obstacle_find(const Problem *problem, const Check *start, const SubprocessResult *result);
