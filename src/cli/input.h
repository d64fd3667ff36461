#pragma once

#include "cli/arguments.h"

#include <glib.h>

// Gives the run its input, from a word or standard input, and from NAME=TEXT and NAME=@FILE.
// Both may be NULL. Returns the exit code.
int gather_input(reckon_run *run, const char *word, const GPtrArray *fields);

#define FIELD_FLAG                                                                    \
    {                                                                                 \
        {"field", 0, "NAME=TEXT", "one field of the input; NAME=@FILE reads a file"}, \
            .repeats = true                                                           \
    }

#define CHECK_FLAG                                                                \
    {                                                                             \
        {                                                                         \
            "check", 0, "COMMAND",                                                \
                "check each answer by this, which gets it as JSON; exit 0 passes" \
        }                                                                         \
    }

// With the command of that flag, if it is given, for its check.
reckon_code load_task(reckon_task **task, const char *source, const Flag *check,
                      reckon_error **error);
