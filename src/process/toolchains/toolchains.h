// What compilers, build tools and test runners need in order to work offline in a confined copy,
// whose home is empty: their installations and caches to read, some variables, and settings of
// their own. No file that may hold a credential is lent. What such a file says about where a cache
// lies is written anew.
#pragma once

#include "process/workcopy/working_copy.h"

// In its variables and texts, {home} and {work} stand for those places of a copy. Its paths are
// relative to the copy's home.
typedef struct Toolchains {
    GPtrArray *readable; // paths
    GStrv variables;     // NAME=VALUE
    GHashTable *texts;   // a path, to the text of a file to write there
    GHashTable *links;   // a path, to the target of a link to make there
    GHashTable *copies;  // a path, to the file to copy there
} Toolchains;

// Those of this machine, for a check with these words in the user's folder.
Toolchains *toolchains_new(char *const *argv, const char *folder);
void toolchains_free(Toolchains *toolchains);

// Writes their files into a copy, and adds the variables that the environment lacks.
bool toolchains_furnish(const Toolchains *toolchains, const CopyPlaces *places, GStrv *environment,
                        GError **error);

// Drops what the tools print about these arrangements.
void toolchains_tidy_output(char **text);

// In repository.c. If the project asks git about itself, the copy gets a repository of its own,
// with the history and the index of the user's, and none of its settings, hooks or remotes' URLs.
void toolchains_add_repository(Toolchains *toolchains, char *const *argv, const char *folder);
