// `reckon tune`: picks one of a study's strategies, and measures it on other rows.
#pragma once

#include "eval/runner.h"

bool tuning_check(const Study *study, GError **error);

// `runner` has no tally. Sets its progress's stop, and returns the members of the summary that say
// what was chosen; or NULL, with an error, when nothing could be.
json_t *tuning_run(const Runner *runner, GError **error);
