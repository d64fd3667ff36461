// The fenced blocks of a reply that rewrites files, and the names that it gives them.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int file;    // its place among the names, or -1
    char *other; // the name of another file that it is said to be for, or NULL
    char *text;  // whole lines
} FileBlock;

// A GArray of FileBlock. A block that is never closed is left out.
GArray *file_blocks_read(const char *reply, const char *const *names);

// The first line of `after` that stands for code which is left out, and that `before` lacks.
char *find_elision(const char *before, const char *after);

// Appends the text in a fence that none of its own lines can close.
void append_fenced(GString *out, const char *text);
