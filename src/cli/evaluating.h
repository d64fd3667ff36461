// What `reckon eval` and `reckon tune` have in common.
#pragma once

#include "cli/arguments.h"

// A command's own flags follow these.
enum {
    FLAG_CHECK,
    FLAG_JSON,
    FLAG_DRY_RUN,
    FLAG_STRATEGY, // from here on, they are the library's settings
    FLAG_ROWS,
    FLAG_STRIDE,
    FLAG_GENERATE,
    FLAG_DATA_FORMAT,
    FLAG_INPUT_COLUMN,
    FLAG_LABEL_COLUMN,
    FLAG_PARALLEL,
    EVALUATING_FLAG_COUNT
};

void evaluating_flags(Flag *flags, const char *strategy_help);

typedef struct {
    guint settings;         // how many flags there are up to the last that is the library's
    const char *turn_on;    // a switch of the library's, or NULL
    const char *outputs[2]; // the files that it will write; each may be NULL
    int (*write)(const Arguments *arguments, reckon_eval *eval); // returns an exit code
    void (*remark)(const reckon_progress *progress, const reckon_engine_info *engine);
} Evaluating;

int evaluating_run(const Arguments *arguments, const Evaluating *command);
