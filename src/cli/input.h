#pragma once

#include "reckon.h"

#include <glib.h>

// Gives the run its input, from a word or standard input, and from NAME=TEXT and NAME=@FILE.
// Both may be NULL. Returns the exit code.
int gather_input(reckon_run *run, const char *word, const GPtrArray *fields);
