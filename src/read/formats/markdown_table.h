// Writes the rows of a table so that read/documents/tables.h finds them, and their header, again.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Whether the cell is an amount, a date or the like, rather than words.
bool cell_is_figure(const char *cell);

// Whether the row has no figure but years.
bool markdown_table_may_be_header(char *const *cells);

// In both of these, `rows` holds a GStrv for each row, and all rows have as many cells.

// Whether the first row has only words, and one of them stands over figures.
bool markdown_table_shows_header(const GPtrArray *rows);

// A line for each row. A header's has Markdown's rule under it. A table that may have no header
// gets no rule, as a row of data must not be repeated in every part.
GStrv markdown_table_lines(const GPtrArray *rows, bool is_header_marked);
