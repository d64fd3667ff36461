// What each model spent in an evaluation that escalates.
#pragma once

#include "base/json.h"

// Adds a row's "models" to those of `totals`, and counts it under "escalated" if it was.
void model_usage_add(json_t *totals, const json_t *row);
