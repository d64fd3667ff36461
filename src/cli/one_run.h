// One run of a command, from its engine to the exit code.
#pragma once

#include "cli/report.h"

// A dry run touches no store.
reckon_code open_run(reckon_run **run, reckon_engine **engine, const reckon_task *task,
                     reckon_options *options, reckon_error **error);

// Downloads and loads them now, and shows the progress.
reckon_code load_models(reckon_engine *engine, reckon_error **error);

// Shows its progress, and cancels it on Ctrl-C.
reckon_code solve_until_interrupted(reckon_run *run, Progress *progress, reckon_error **error);

// Prints the plan under --dry-run, and else solves and reports. Returns the exit code.
int plan_or_solve(reckon_run *run, const reckon_options *options, ReportStyle style);
