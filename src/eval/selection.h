// Which rows of a data set to run. Rows count from 1.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint first, last; // G_MAXUINT for "to the end"
    guint stride;
    guint shard, shards;
} Selection;

// From A-B, A- or A; a count; and I/N. Each may be NULL.
bool selection_parse(Selection *selection, const char *rows, const char *stride, const char *shard,
                     GError **error);

// Shards take the chosen rows in turn.
bool selection_has(const Selection *selection, guint row);

// Reads a whole number from 1 to `most` that was given to `flag`; with NULL leaves `*count`.
bool count_parse(const char *flag, const char *text, guint most, guint *count, GError **error);
