// The strategies that nothing beats on both accuracy and tokens.
#pragma once

#include "base/json.h"

// Sets "on_frontier" in each entry of a summary: null where either figure is unknown.
void frontier_mark(const json_t *strategies);
