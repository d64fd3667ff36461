// A command's task, and the input of its run.
#pragma once

#include "cli/command.h"

// The task that the first word names, with any --check for its check.
reckon_code load_task(reckon_task **task, const Arguments *arguments, reckon_error **error);

// Gives the run its input, from a word, which may be NULL, or standard input, and from each
// --field. Returns the exit code.
int gather_input(reckon_run *run, const char *word, const reckon_options *options);

// For a command that reads rows: makes each --field a field of them all. Returns the exit code.
int fix_shared_fields(reckon_task *task, const reckon_options *options);
