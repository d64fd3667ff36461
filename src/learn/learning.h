// `reckon learn`: fits a judge to a study's rows, and measures it on others.
#pragma once

#include "eval/evaluation.h"

// Prepares the evaluation, with a strategy that can use a judge if it names none.
bool learning_prepare(reckon_eval *eval, reckon_engine *engine, GError **error);

// Sets the evaluation's `judge` and `chosen`. It returns NULL, with an error, if none was learned.
RunTrials learning_run;
