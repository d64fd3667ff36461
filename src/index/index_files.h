// Indexes that are kept between runs. Each is a file beside the store, named after the store and a
// digest of what was indexed, and only its owner can read it. A file is written whole and then
// renamed, so processes need no lock. Keeping one is never more than a saving, so nothing fails.
#pragma once

#include <glib.h>

// NULL if there is none, or if it is damaged or another user's.
GBytes *index_file_load(const char *store_path, const char *digest);

// Deletes the least recently used of the others, to keep within the limits.
void index_file_save(const char *store_path, const char *digest, const void *bytes, gsize size);

void index_files_delete(const char *store_path);
