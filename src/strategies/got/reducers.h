// Merges answers in code. Each is JSON: a number as text, a list, or an object of counts.
#pragma once

#include "task/operation_graph.h"

// What the reducer takes from a reply, or NULL if that holds none. `answer` is how the task reads
// it.
json_t *reducer_read(Reducer reducer, const char *reply, const char *answer);

// What such a value is, for a message.
const char *reducer_wants(Reducer reducer);

// `repeats` were found in two of the `values`. NULL where there is no result, as for the least of
// nothing.
char *reducer_merge(Reducer reducer, const json_t *values, const json_t *repeats);
