// Finds the tables in a text: Markdown's, and rows with a separator, as a spreadsheet saves them.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gsize from, to;
} Range;

typedef struct {
    Range header; // whole lines
    gsize end;    // of its last row
} Table;

// A GArray of Table, in order.
GArray *tables_find(const char *text);

// The table whose rows hold that position, or NULL.
const Table *table_with_row_at(const GArray *tables, gsize position);
