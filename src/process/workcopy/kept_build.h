// What a build of the unchanged files left in one copy: objects, build folders, Go's cache and
// Python's bytecode. They are saved out of the checks' reach, and put back before each candidate.
// So a candidate rebuilds only what it changes, and never meets what another candidate built.
#pragma once

#include "process/workcopy/working_copy.h"

typedef struct KeptBuild KeptBuild;

// Saves the products in a copy to the new folder `shelf`. NULL if they cannot all be saved.
KeptBuild *kept_build_new(const CopyPlaces *places, const char *shelf);
void kept_build_free(KeptBuild *build);

// Whether it holds more than bytecode, which Python itself compares with the source.
bool kept_build_is_compiled(const KeptBuild *build);

// Each `path` is a full one, under the copy's root.
bool kept_build_has(const KeptBuild *build, const char *path);
// Whether the entry, whose lstat is `now`, is a part of the build and still as it was.
bool kept_build_is_intact(const KeptBuild *build, const char *path, const struct stat *now);

// Puts back what is missing, and sets `*has_placed` if anything was.
bool kept_build_restore(KeptBuild *build, bool *has_placed, GError **error);

// Has a build make again each object of which make may not know the headers.
void kept_build_outdate_objects(const KeptBuild *build);
