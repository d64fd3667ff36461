// The cells of a table in a web page or a Word document, which may span rows and columns.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint columns, rows;  // that it spans; 0 counts as 1
    bool continues_above; // it is the lower part of the cell above, as Word spans rows
    bool is_header;
} CellShape;

typedef struct CellGrid CellGrid;

CellGrid *cell_grid_new(void);
void cell_grid_free(CellGrid *grid);

void cell_grid_start_row(CellGrid *grid);

// Takes the text. `has_blocks` says that it holds a heading or a table.
void cell_grid_add(CellGrid *grid, char *text, CellShape shape, bool has_blocks);

// How many places it has, empty ones included.
gsize cell_grid_places(const CellGrid *grid);

// Its rows; or the text of one cell after another, if the table only lays out a page. NULL if
// that would pass the limit of an input.
char *cell_grid_to_text(const CellGrid *grid);
