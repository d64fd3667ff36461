// Which rows of a data set to run. Rows count from 1.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint first, last; // G_MAXUINT for "to the end"
    guint stride;
    guint shard, shards;
} Selection;

// From A-B, A- or A, and from I/N. Each may be NULL. The stride is 1.
bool selection_parse(Selection *selection, const char *rows, const char *shard, GError **error);

// Shards take the chosen rows in turn.
bool selection_has(const Selection *selection, guint row);
