// What a user's folder holds, and which of it git ignores.
#pragma once

#include "process/workcopy/build_products.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    char *path;         // relative to the folder
    struct stat status; // of the entry itself, and not of what it links to
    bool is_ignored;    // by git, or as it is lent or a build made it
    bool is_in_build_folder;
    ProductKind product;
    bool is_read_only_link; // a folder that is too large to copy, whose entries are not listed
} ListedFile;

// A GArray of ListedFile, in order of name and with a folder before its entries. It leaves out
// .git, caches of Python's, and the store, which is a path or NULL. `folder` is a real path.
GArray *listing_new(const char *folder, const char *store, GError **error);

// A hash of the names, modes and contents of all but the read-only links.
char *listing_digest(const GArray *listing, const char *folder);

// What follows `folder` and its slash in the path, or NULL if the path is not under it.
const char *path_within(const char *path, const char *folder);

// Each word of the command, and of any script for a shell in it.
GPtrArray *command_words(char *const *argv);

// The files outside `folder` that the command names by their full paths, such as a scorer.
GPtrArray *files_named_by(char *const *argv, const char *folder);

// Changes when one of these does: a file or program that the command names; a large file or folder
// of the listing, or what a link there leads to; or a path of `readable`, which may be NULL.
char *fingerprint_new(const GArray *listing, const char *folder, char *const *argv,
                      char *const *readable);
