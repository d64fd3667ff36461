// `reckon batch`: answers every row of a data set, and writes the rows out with their answers. It
// is an evaluation under the switch "batch", and these take the place of that one's steps.
#pragma once

#include "eval/evaluation.h"

// Goes through the whole file once, so that a fault in it is found before any call.
bool batch_read(reckon_eval *eval, const char *path, const char *text, GError **error);
bool batch_prepare(reckon_eval *eval, reckon_engine *engine, GError **error);
char *batch_plan(reckon_eval *eval, bool as_json, GError **error);
bool batch_run(reckon_eval *eval, GError **error);
// It may be NULL.
void batch_free(Batch *batch);
