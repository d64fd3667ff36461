// `reckon tune`: picks one of a study's strategies, and measures it on other rows.
#pragma once

#include "eval/evaluation.h"

// Prepares the evaluation, with the strategies that suit its task if it names none.
bool tuning_prepare(reckon_eval *eval, reckon_engine *engine, GError **error);

// Sets the evaluation's `chosen`. It returns NULL, with an error, if nothing was chosen.
RunTrials tuning_run;
