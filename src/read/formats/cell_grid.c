#include "read/formats/cell_grid.h"

#include "base/limits.h"
#include "read/formats/markdown_table.h"

#include <string.h>

enum { WIDEST_SPAN = 100, LONGEST_DATA_CELL = 4000 };

typedef enum { PLACE_OWN, PLACE_FROM_LEFT, PLACE_FROM_ABOVE } PlaceKind;

// One column of one row.
typedef struct {
    const char *text; // of the cell that covers it
    PlaceKind kind;
    guint rows_below; // that the cell covers too
} GridPlace;

struct CellGrid {
    GPtrArray *rows;  // GArray of GridPlace
    GPtrArray *texts; // which the places borrow
    guint width;
    guint first_data_row; // the first with text in a cell that is no header's, or G_MAXUINT
    bool has_blocks;      // a cell holds a heading, a table or a long text
};

CellGrid *cell_grid_new(void) {
    CellGrid *grid = g_new(CellGrid, 1);
    *grid = (CellGrid){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_ptr_array_new_with_free_func(g_free), .first_data_row = G_MAXUINT};
    return grid;
}

void cell_grid_free(CellGrid *grid) {
    g_ptr_array_unref(grid->rows);
    g_ptr_array_unref(grid->texts);
    g_free(grid);
}

gsize cell_grid_places(const CellGrid *grid) {
    return (gsize)grid->rows->len * grid->width;
}

// An empty one for a place outside the grid.
static GridPlace place_at(const CellGrid *grid, guint row, guint column) {
    const GArray *places = row < grid->rows->len ? grid->rows->pdata[row] : NULL;
    return places && column < places->len ? g_array_index(places, GridPlace, column)
                                          : (GridPlace){""};
}

static GridPlace place_under(GridPlace above) {
    return (GridPlace){above.text, above.kind == PLACE_FROM_LEFT ? above.kind : PLACE_FROM_ABOVE,
                       above.rows_below ? above.rows_below - 1 : 0};
}

// Adds to the last row the places that cells from above cover, up to the next free one.
static GArray *pass_covered_places(CellGrid *grid) {
    GArray *row = grid->rows->pdata[grid->rows->len - 1];
    for (GridPlace above; (above = place_at(grid, grid->rows->len - 2, row->len)).rows_below;)
        g_array_append_vals(row, (GridPlace[]){place_under(above)}, 1);
    return row;
}

void cell_grid_start_row(CellGrid *grid) {
    g_ptr_array_add(grid->rows, g_array_new(FALSE, FALSE, sizeof(GridPlace)));
    pass_covered_places(grid);
}

void cell_grid_add(CellGrid *grid, char *text, CellShape shape, bool has_blocks) {
    if (!grid->rows->len)
        cell_grid_start_row(grid);
    guint index = grid->rows->len - 1;
    GArray *row = grid->rows->pdata[index];
    g_ptr_array_add(grid->texts, text);
    for (guint i = 0; i < CLAMP(shape.columns, 1, WIDEST_SPAN); i++) {
        GridPlace place =
            shape.continues_above && !*text
                ? place_under(place_at(grid, index - 1, row->len))
                : (GridPlace){text, i ? PLACE_FROM_LEFT : PLACE_OWN, MAX(shape.rows, 1) - 1};
        g_array_append_val(row, place);
    }
    pass_covered_places(grid);
    grid->width = MAX(grid->width, row->len);
    grid->has_blocks |= has_blocks || strlen(text) > LONGEST_DATA_CELL;
    if (*text && !shape.is_header)
        grid->first_data_row = MIN(grid->first_data_row, index);
}

// The columns in which a cell with text starts, as a GArray of guint.
static GArray *filled_columns(const CellGrid *grid) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint column = 0; column < grid->width; column++) {
        bool is_filled = false;
        for (guint row = 0; row < grid->rows->len && !is_filled; row++) {
            GridPlace place = place_at(grid, row, column);
            is_filled = place.kind == PLACE_OWN && *place.text;
        }
        if (is_filled)
            g_array_append_val(columns, column);
    }
    return columns;
}

// A header of several rows becomes one, so that "2023" over "Q1" gives "2023 Q1".
static char *heading_of(const CellGrid *grid, guint header_rows, guint column) {
    GString *heading = g_string_new(NULL);
    for (guint row = 0; row < header_rows; row++) {
        const char *text = place_at(grid, row, column).text;
        if (text != place_at(grid, row - 1, column).text)
            g_string_append_printf(heading, "%s ", text);
    }
    return g_string_free(heading, FALSE);
}

// A label that spans rows is repeated in each. A figure is not, or it would be counted again.
static char *data_at(const CellGrid *grid, guint row, guint column) {
    GridPlace place = place_at(grid, row, column);
    bool is_repeated =
        place.kind == PLACE_FROM_ABOVE && (!column || !strpbrk(place.text, "0123456789"));
    return g_strdup(place.kind == PLACE_OWN || is_repeated ? place.text : "");
}

static char *rows_to_text(const CellGrid *grid, const GArray *columns, guint header_rows) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    gsize bytes = 0;
    for (guint row = header_rows ? header_rows - 1 : 0; row < grid->rows->len; row++) {
        g_auto(GStrv) cells = g_new0(char *, columns->len + 1);
        gsize before = bytes;
        for (guint i = 0; i < columns->len; i++) {
            guint column = g_array_index(columns, guint, i);
            cells[i] = row < header_rows ? heading_of(grid, header_rows, column)
                                         : data_at(grid, row, column);
            bytes += strlen(cells[i]);
            if (bytes > LIMIT_INPUT_BYTES)
                return NULL;
        }
        if (bytes > before)
            g_ptr_array_add(rows, g_steal_pointer(&cells));
    }
    g_auto(GStrv) lines = markdown_table_lines(rows, header_rows > 0);
    return g_strjoinv("\n", lines);
}

char *cell_grid_to_text(const CellGrid *grid) {
    g_autoptr(GArray) columns = filled_columns(grid);
    bool has_header = false;
    guint header_rows = grid->first_data_row == G_MAXUINT ? 0 : grid->first_data_row;
    for (guint row = 0; row < header_rows; row++)
        for (guint column = 0; column < grid->width; column++)
            has_header |= *place_at(grid, row, column).text != '\0';
    if (columns->len > 1 && (has_header || !grid->has_blocks))
        return rows_to_text(grid, columns, has_header ? header_rows : 0);
    GString *blocks = g_string_new(NULL);
    for (guint i = 0; i < grid->texts->len; i++)
        if (*(char *)grid->texts->pdata[i])
            g_string_append_printf(blocks, "%s%s", blocks->len ? "\n\n" : "",
                                   (char *)grid->texts->pdata[i]);
    return g_string_free(blocks, FALSE);
}
