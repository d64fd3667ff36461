// What `show` and `runs` have in common: finding the store.
#pragma once

#include "cli/arguments.h"
#include "store/store.h"

#define STORE_FLAG                                                                  \
    {                                                                               \
        { "store", 0, "FILE", "the SQLite store (~/.local/share/reckon/store.db)" } \
    }
#define CONFIG_FLAG                                         \
    {                                                       \
        { "config", 0, "FILE", "the config file, or none" } \
    }

char *store_flags_path(const Flag *store, const Flag *config_file, GError **error);

// Prints the error and returns the exit code for it.
int print_gerror(const GError *error);
