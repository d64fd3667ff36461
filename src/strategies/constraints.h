// For a strategy that decides whether to run `constraints`.
#pragma once

#include "task/problem.h"

// Whether it can work on this problem here: the answer is a value, the text is within its limit,
// and the solver is installed.
bool constraints_can_serve(const Problem *problem);
