#include "read/formats/pdf/table_cells.h"

#include "read/formats/markdown_table.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 100, MOST_LONE_LINES = 12 };

// Gaps between lines, in font sizes.
#define WIDEST_ROW_GAP 3.0
#define WIDEST_WRAP_GAP 0.7
#define NOTICEABLE_GAP 0.12

static bool overlap(PdfBox first, PdfBox second) {
    return first.left < second.right && second.left < first.right;
}

// Whether the cell lies over a whole gap between two cells of the row.
static bool bridges(const PdfPhrase *cell, const PdfRow *row) {
    guint touched = 0;
    for (guint i = 0; i < row->cells->len; i++)
        touched += overlap(cell->box, pdf_cell(row, i)->box);
    return touched > 1;
}

// Whether most of the gaps in one row lie over gaps in the other.
static bool are_aligned(const PdfRow *first, const PdfRow *second) {
    guint shared = 0;
    for (guint i = 1; i < first->cells->len; i++) {
        PdfBox gap = {pdf_cell(first, i - 1)->box.right, 0, pdf_cell(first, i)->box.left};
        bool is_shared = false;
        for (guint j = 1; j < second->cells->len; j++)
            is_shared |= overlap(gap, (PdfBox){pdf_cell(second, j - 1)->box.right, 0,
                                               pdf_cell(second, j)->box.left});
        shared += is_shared;
    }
    bool are_apart = !overlap(first->box, second->box);
    return are_apart || 2 * shared >= MIN(first->cells->len, second->cells->len);
}

// Whether most of the row's later cells have a side or their centre where one of the model's has.
static bool keeps_columns(const PdfRow *model, const PdfRow *row) {
    guint kept = 0;
    for (guint i = 1; i < row->cells->len; i++) {
        PdfBox own = pdf_cell(row, i)->box;
        bool is_kept = false;
        for (guint j = 1; j < model->cells->len; j++) {
            double left = own.left - pdf_cell(model, j)->box.left;
            double right = own.right - pdf_cell(model, j)->box.right;
            is_kept |= MIN(MIN(fabs(left), fabs(right)), fabs(left + right) / 2) < 0.6 * row->size;
        }
        kept += is_kept;
    }
    return 2 * kept >= row->cells->len - 1;
}

static bool has_cells(const PdfRow *row) {
    return row->cells->len > 1 && row->cells->len <= MOST_COLUMNS;
}

// A line of one cell belongs to the table if a row follows it, or if it is close under a later
// column.
guint pdf_table_length(PdfRow *const *rows, guint count) {
    if (!has_cells(rows[0]))
        return 0;
    const PdfRow *model = rows[0]; // the last row with as many cells as any before it
    guint length = 1;
    for (guint i = 1; i < count && i - length < MOST_LONE_LINES; i++) {
        const PdfRow *row = rows[i];
        double gap = pdf_row_gap(rows[i - 1], row);
        if (gap > WIDEST_ROW_GAP || row->size > 1.3 * model->size)
            break;
        if (has_cells(row)) {
            // After a caption or a blank, another table may begin.
            bool is_set_off =
                length < i || (i > 1 && gap > pdf_row_gap(rows[i - 2], rows[i - 1]) + 0.6);
            if (!are_aligned(model, row) ||
                (is_set_off && model != rows[0] && !keeps_columns(model, row)))
                break;
            model = row->cells->len >= model->cells->len ? row : model;
            length = i + 1;
            continue;
        }
        // A first cell that is too long for its column pushes the rest of its row down a line.
        bool overflows = i + 1 < count && has_cells(rows[i + 1]) && gap < WIDEST_WRAP_GAP &&
                         rows[i + 1]->box.left > pdf_cell(model, 0)->box.right &&
                         pdf_width(row->box) < pdf_width(model->box) / 2;
        if (row->cells->len > 1 || (bridges(pdf_cell(row, 0), model) && !overflows))
            break;
        bool is_under_later = row->box.left > pdf_cell(model, 0)->box.right;
        bool wraps = is_under_later || pdf_starts_in_lower_case(pdf_cell(row, 0)->text) ||
                     (rows[i - 1]->cells->len < model->cells->len &&
                      gap < pdf_row_gap(rows[i - 2], rows[i - 1]) + NOTICEABLE_GAP);
        if (length == i && gap < WIDEST_WRAP_GAP && wraps && !overflows && model != rows[0])
            length = i + 1;
        else if (!is_under_later && (gap > 1.5 || pdf_starts_list_item(pdf_cell(row, 0)->text)))
            break;
    }
    return length;
}

// The lines of a table, with each cell in its column.
typedef struct {
    PdfRow *const *lines;
    guint count;
    GArray *columns;  // PdfBox, from left to right; only their sides count
    double row_gap;   // the usual gap above a line that starts a row
    bool has_wrapped; // a cell has been seen to run on in lower case
} TableLayout;

static PdfBox *column_at(const TableLayout *table, guint index) {
    return &g_array_index(table->columns, PdfBox, index);
}

// The first column that does not end before the cell.
static guint column_of(const TableLayout *table, PdfBox cell) {
    guint index = 0;
    while (index < table->columns->len && column_at(table, index)->right <= cell.left)
        index++;
    return index;
}

// A cell widens the one column that it touches, or makes a new one. If it spans several, it changes
// none.
static void add_to_columns(TableLayout *table, PdfBox cell) {
    guint index = column_of(table, cell);
    guint count = table->columns->len;
    if (index == count || !overlap(cell, *column_at(table, index))) {
        if (count < MOST_COLUMNS)
            g_array_insert_val(table->columns, index, cell);
    } else if (index + 1 == count || !overlap(cell, *column_at(table, index + 1))) {
        *column_at(table, index) = pdf_box_around(cell, *column_at(table, index));
    }
}

// NULL if the line has no cell there.
static const PdfPhrase *cell_in(const TableLayout *table, const PdfRow *line, guint column) {
    for (guint i = 0; i < line->cells->len; i++)
        if (column_of(table, pdf_cell(line, i)->box) == column)
            return pdf_cell(line, i);
    return NULL;
}

// A heading may be set left or centred over figures that are set right, and touch none of them.
static void join_headings_to_columns(TableLayout *table) {
    bool has_data[MOST_COLUMNS + 1] = {0};
    for (guint i = 1; i < table->count; i++)
        for (guint j = 0; j < table->lines[i]->cells->len; j++)
            has_data[column_of(table, pdf_cell(table->lines[i], j)->box)] = true;
    for (guint i = table->columns->len; i-- > 0;) {
        if (has_data[i])
            continue;
        bool joins_right = i + 1 < table->columns->len && !cell_in(table, table->lines[0], i + 1);
        bool joins_left = i > 0 && !cell_in(table, table->lines[0], i - 1);
        if (joins_right && joins_left)
            joins_right = column_at(table, i + 1)->left - column_at(table, i)->right <
                          column_at(table, i)->left - column_at(table, i - 1)->right;
        if (!joins_right && !joins_left)
            continue;
        PdfBox *other = column_at(table, joins_right ? i + 1 : i - 1);
        *other = pdf_box_around(*other, *column_at(table, i));
        g_array_remove_index(table->columns, i);
    }
}

// The lines with the most cells go first, as they show the columns best.
static void find_columns(TableLayout *table) {
    guint most = 0;
    for (guint i = 0; i < table->count; i++)
        most = MAX(most, table->lines[i]->cells->len);
    for (guint cells = most; cells > 0; cells--)
        for (guint i = table->count; i-- > 0;)
            for (guint j = 0; table->lines[i]->cells->len == cells && j < cells; j++)
                add_to_columns(table, pdf_cell(table->lines[i], j)->box);
    join_headings_to_columns(table);
}

static double gap_above(const TableLayout *table, guint line) {
    return line && line < table->count ? pdf_row_gap(table->lines[line - 1], table->lines[line])
                                       : INFINITY;
}

static int by_gap(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The usual gap above a line that has a first column's cell, and so most likely starts a row.
static double usual_row_gap(const TableLayout *table) {
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 1; i < table->count; i++)
        if (table->lines[i]->cells->len > 1 && cell_in(table, table->lines[i], 0))
            g_array_append_val(gaps, (double){gap_above(table, i)});
    g_array_sort(gaps, by_gap);
    return gaps->len ? g_array_index(gaps, double, gaps->len / 2) : -INFINITY;
}

// Whether the cell above had no room for this one's first word.
static bool follows_full_cell(const TableLayout *table, guint index, const PdfPhrase *cell) {
    guint column = column_of(table, cell->box);
    const PdfPhrase *above = cell_in(table, table->lines[index - 1], column);
    if (!above || column == table->columns->len)
        return false;
    double first_word =
        pdf_width(cell->box) * (double)(strcspn(cell->text, " ") + 2) / (double)strlen(cell->text);
    return pdf_width(above->box) >= 4 * above->size &&
           pdf_width(above->box) + first_word > 0.95 * pdf_width(*column_at(table, column));
}

// Whether each cell of the line is the rest of the one above. A line with blanks needs less
// evidence than a whole one.
static bool wraps_line_above(TableLayout *table, guint index, GString *const *row, bool is_whole) {
    const PdfRow *line = table->lines[index];
    bool runs_on = false;
    for (guint i = 0; i < line->cells->len; i++) {
        const PdfPhrase *cell = pdf_cell(line, i);
        if (!follows_full_cell(table, index, cell))
            return false;
        const GString *above = row[column_of(table, cell->box)];
        runs_on |=
            pdf_starts_in_lower_case(cell->text) && !g_str_has_suffix(above->str, ".") &&
            (!is_whole || (!pdf_starts_in_lower_case(above->str) && strchr(above->str, ' ')));
    }
    table->has_wrapped |= runs_on;
    bool is_lone_later_cell = line->cells->len == 1 && !cell_in(table, line, 0);
    return runs_on || is_lone_later_cell || (!is_whole && table->has_wrapped);
}

// Whether the next line has all of a row but its first cell, which was too long to stand beside it.
static bool is_before_rest_of_row(const TableLayout *table, guint index) {
    const PdfRow *next = index + 1 < table->count ? table->lines[index + 1] : NULL;
    return next && next->cells->len > 1 && next->cells->len + 1 == table->columns->len &&
           !cell_in(table, next, 0);
}

// Whether a line goes on with the row so far, whose cells are `row`. Two figures never share a
// cell.
static bool continues_row(TableLayout *table, guint index, GString *const *row) {
    const PdfRow *line = table->lines[index];
    double gap = gap_above(table, index);
    bool fills_blanks = true;
    for (guint i = 0; i < line->cells->len; i++) {
        const PdfPhrase *cell = pdf_cell(line, i);
        const GString *above = row[MIN(column_of(table, cell->box), table->columns->len - 1)];
        if (strstr(above->str, PDF_LEADER) ||
            (above->len && cell_is_figure(cell->text) && cell_is_figure(above->str)))
            return false;
        fills_blanks &= !above->len;
    }
    if (gap > WIDEST_WRAP_GAP)
        return false;
    bool has_first_cell = cell_in(table, line, 0);
    bool is_whole = has_first_cell && line->cells->len == table->columns->len;
    if (has_first_cell && line->cells->len == 1 && is_before_rest_of_row(table, index))
        return false;
    // A cell that is centred on its row's height starts above the row's first cell.
    if (!row[0]->len && index > 1 && gap < gap_above(table, index - 1) - NOTICEABLE_GAP)
        return true;
    if (!has_first_cell && gap > gap_above(table, index + 1) + NOTICEABLE_GAP &&
        gap > table->row_gap - NOTICEABLE_GAP)
        return false;
    if (fills_blanks ? gap < -0.25 || (row[0]->len && table->lines[index - 1]->cells->len == 1)
                     : gap < -0.25 && !is_whole)
        return true;
    return (!is_whole && gap < table->row_gap - NOTICEABLE_GAP) ||
           wraps_line_above(table, index, row, is_whole);
}

static GStrv finish_row(GString **row, guint columns) {
    GStrv cells = g_new0(char *, columns + 1);
    for (guint i = 0; i < columns; i++) {
        cells[i] = g_strdup(row[i]->str);
        g_string_truncate(row[i], 0);
    }
    return cells;
}

static GPtrArray *join_lines(TableLayout *table, GHashTable *words) {
    guint columns = table->columns->len;
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree GString **row = g_new0(GString *, columns);
    for (guint i = 0; i < columns; i++)
        row[i] = g_string_new(NULL);
    for (guint i = 0; i < table->count; i++) {
        if (i && !continues_row(table, i, row))
            g_ptr_array_add(rows, finish_row(row, columns));
        for (guint j = 0; j < table->lines[i]->cells->len; j++) {
            const PdfPhrase *cell = pdf_cell(table->lines[i], j);
            pdf_append_line(row[MIN(column_of(table, cell->box), columns - 1)], cell->text, words);
        }
    }
    g_ptr_array_add(rows, finish_row(row, columns));
    for (guint i = 0; i < columns; i++)
        g_string_free(row[i], TRUE);
    return rows;
}

GPtrArray *pdf_table_cells(PdfRow *const *lines, guint count, GHashTable *words) {
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(PdfBox));
    TableLayout table = {lines, count, columns};
    find_columns(&table);
    table.row_gap = usual_row_gap(&table);
    g_ptr_array_unref(join_lines(&table, words)); // a trial, which shows whether any cell wraps
    return join_lines(&table, words);
}
