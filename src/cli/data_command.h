// What the commands over a data set share: batch, eval, tune and learn.
#pragma once

#include "cli/command.h"

// What a command does with an evaluation that is prepared. Returns the exit code.
typedef int DataWork(reckon_eval *eval, const reckon_engine_info *engine,
                     const Arguments *arguments, const void *payload);

// Loads the task, reads the data and opens the engine. Then it prints the plan under --dry-run, and
// else does the work. Returns the exit code.
int data_command_run(const Arguments *arguments, DataWork *work, const void *payload);

// Runs the evaluation, which a Ctrl-C cancels.
reckon_code data_command_run_eval(reckon_eval *eval, reckon_error **error);
