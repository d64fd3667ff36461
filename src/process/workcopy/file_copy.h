// Copies of single files, and whether a file has been touched since it was put in its place.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// The copy gets the mode and the time in `status`, so that make rebuilds only what an edit calls
// for. It follows no link at either end. On failure, errno has the cause.
bool file_copy(const char *from, const char *to, const struct stat *status);

// Whether it is a text file in which the folder's path stands.
bool file_names_folder(const char *path, const char *folder);
// As file_copy, for such a file. The copy names `replacement` where the original names `folder`.
bool file_copy_relocated(const char *from, const char *to, const struct stat *status,
                         const char *folder, const char *replacement);

// Makes it older than any source, so that a build makes it again.
void file_make_outdated(const char *path);

// Each is an lstat of the same path.
bool file_is_untouched(const struct stat *before, const struct stat *now);

bool files_have_same_contents(const char *first, const char *second);
