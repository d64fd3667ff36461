// What a confined program needs to read in order to run.
#pragma once

#include <glib.h>

// The programs and libraries of the installation that `program` belongs to.
GPtrArray *program_paths(const char *program);

// Those, the system's, and those of each folder on PATH.
GPtrArray *system_paths(const char *program);
