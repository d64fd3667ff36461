// A task's own figures: those of its rules, its commands' scores and its judge's ratings.
#pragma once

#include "solve/handles.h"

// Their names, from any one of the task's problems.
json_t *metrics_names(const reckon_run *run, bool can_grade);

// Each name to its value, or null. A run with no answer gets what no answer deserves.
json_t *metrics_of(const reckon_run *run, const json_t *names);
