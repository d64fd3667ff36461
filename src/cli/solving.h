// What `solve` and `improve` have in common: one run, from its start to the exit code.
#pragma once

#include "cli/arguments.h"

#define STRATEGY_FLAG                                                    \
    {                                                                    \
        { "strategy", 's', "SPEC", "NAME[:key=value,...] (the task's)" } \
    }

#define OUTPUT_FLAGS                                                                      \
    {{"dry-run", 0, NULL, "print the plan, first prompts and most calls; call nothing"}}, \
        {{"json", 0, NULL, "print the result as one JSON object"}}, {                     \
        { "graph", 0, NULL, "the same, with every thought and call" }                     \
    }

typedef struct {
    bool is_dry, as_json, with_graph;
    bool is_diff; // the answer says what changed, so the replies that led to it are not shown
} Output;

// `flags` are those three. A dry run changes the options.
Output output_from_flags(const Flag *flags, reckon_options *options);

// Returns the exit code.
int solve_and_report(reckon_run *run, Output output);
