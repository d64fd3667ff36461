// What `show` and `runs` have in common: finding the store.
#pragma once

#include "cli/arguments.h"

#define STORE_FLAG                                                                  \
    {                                                                               \
        { "store", 0, "FILE", "the SQLite store (~/.local/share/reckon/store.db)" } \
    }
#define CONFIG_FLAG                                         \
    {                                                       \
        { "config", 0, "FILE", "the config file, or none" } \
    }

// Returns the exit code.
int store_flags_open(reckon_store **store, const Flag *path, const Flag *config_file);
