#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

// Reads a whole file or pipe, and refuses one of more than `limit` bytes without reading the rest.
GString *file_read(const char *path, gsize limit, GError **error);

// The same, for a stream that is open.
GString *file_read_stream(FILE *file, const char *name, gsize limit, GError **error);

// As file_read, but gzip is unpacked, and the limit is on what comes out. "-" is standard input.
GString *file_read_unpacked(const char *path, const char *name, gsize limit, GError **error);

// Whether both paths lead to one file that exists.
bool file_is_same(const char *first, const char *second);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
