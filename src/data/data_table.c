// The rows of a table: CSV, TSV or a sheet of a workbook.
#include "base/error.h"
#include "base/json_exact.h"
#include "base/text.h"
#include "data/data.h"
#include "read/table/totals.h"

#include <string.h>

static guint count_wanted(const GPtrArray *names, const void *columns) {
    g_auto(Layout) layout = layout_by_names(columns, names);
    return layout.matches;
}

// Rows that are handed on are written out again, so their cells keep their spaces.
static TableOptions options_for(const Data *data) {
    return (TableOptions){{count_wanted, data->columns}, data->sheet, !data->handler.take};
}

static GPtrArray *names_of(const TableHeader *header) {
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < header->width; i++)
        g_ptr_array_add(names, header->names[i]);
    return names;
}

// Sentences and lists have commas too, and a line may happen to be a column's name.
bool data_is_table(const Data *data, const char *start) {
    g_autoptr(TextStream) stream = text_stream_of_text(start, "");
    g_autoptr(TableReader) table =
        table_open_text(stream, &(TableOptions){{count_wanted, data->columns}}, NULL);
    const TableHeader *header = table ? table_header(table) : NULL;
    if (!header || !header->width)
        return false;
    g_autoptr(GPtrArray) names = names_of(header);
    guint wanted = count_wanted(names, data->columns);
    if (wanted > 1 || (wanted && !header->has_title))
        return true;
    g_autoptr(TableRecord) record = table_record_new(header->line);
    for (char **name = header->names; *name; name++)
        table_record_add(record, *name, strlen(*name), CELL_TEXT);
    const TableRecord *next = table_next(table, NULL);
    if (header->width == 1 || !next || next->cells->len != header->width)
        return false;
    if (columns_take_whole_row(data->columns)) // so no name is there to go by
        return header_count_names(record) == table_record_filled(record) && !header->is_spaced;
    return (wanted || !header->has_title) && header_count_names(record) == header->width &&
           header_count_names(next) < header->width;
}

// A column goes by its name as it was written, unless that is empty or taken.
static void set_headings(Data *data, const TableHeader *header) {
    json_decref(data->headings);
    data->headings = json_object();
    for (guint i = 0; i < header->width; i++) {
        g_autofree char *squeezed = text_squeezed(header->names[i]);
        bool is_own = strcmp(squeezed, header->unique_names[i]) == 0;
        json_object_set_new(data->headings, is_own ? header->names[i] : header->unique_names[i],
                            json_string(header->names[i]));
    }
}

static json_t *cell_to_json(const TableCell *cell, bool is_delimited) {
    if (cell->type == CELL_BOOLEAN && !is_delimited)
        return json_boolean(cell->text[0] == 'T');
    if (cell->type == CELL_EMPTY && !is_delimited)
        return json_null();
    g_autofree char *marked =
        cell->type == CELL_NUMBER ? json_mark_numbers(cell->text, true) : NULL;
    json_t *number = marked ? json_loads(marked, JSON_DECODE_ANY, NULL) : NULL;
    return number ? number : json_string(cell->text);
}

static json_t *cells_by_key(const Data *data, const TableRecord *row) {
    json_t *cells = json_object();
    guint column = 0;
    const char *key;
    json_t *heading;
    json_object_foreach(data->headings, key, heading) {
        json_object_set_new(cells, key,
                            cell_to_json(table_record_cell(row, column++), data->is_delimited));
    }
    return cells;
}

// A row that ends before a column that is needed has most likely lost a separator.
static bool check_length(const Data *data, const Layout *layout, const TableRecord *row,
                         GError **error) {
    guint needed = (guint)(layout->label + 1);
    for (guint i = 0; i < layout->width && !layout->joined; i++)
        needed = layout->fields[i] ? MAX(needed, i + 1) : needed;
    return row->cells->len >= needed || !data->is_delimited ||
           fail(
               error, ERROR_USAGE,
               "this row has %u cell%s and the header %u; add the missing cells, or check its quotes",
               row->cells->len, text_plural(row->cells->len), layout->width);
}

static bool add_record(Data *data, const Layout *layout, const TableRecord *row, GError **error) {
    if (data->handler.take)
        data_set_cells(data, cells_by_key(data, row));
    else if (!table_record_filled(row))
        return true;
    if (!check_length(data, layout, row, error))
        return data_refuse_row(data, row->line, error);
    g_autoptr(json_t) values = json_array();
    for (guint i = 0; i < (data->is_delimited ? row->cells->len : layout->width); i++)
        json_array_append_new(values, json_string(table_record_cell(row, i)->text));
    return data_add_row(data, layout, values, row->line, error);
}

static bool is_total(RunningTotals *totals, const TableRecord *row) {
    RowRole role = running_totals_meet(totals, row);
    if (role == ROW_TOTAL || role == ROW_BARE_SUMS)
        return true;
    running_totals_add(totals, row);
    return false;
}

bool data_read_table(Data *data, GError **error) {
    TableOptions options = options_for(data);
    g_autoptr(TableReader) table = data->workbook
                                       ? table_open_workbook(data->workbook, &options, error)
                                       : table_open_text(data->stream, &options, error);
    const TableHeader *header = table ? table_header(table) : NULL;
    if (!header || !header->width)
        return header != NULL;
    g_autoptr(GPtrArray) names = names_of(header);
    g_auto(Layout) layout = layout_by_names(data->columns, names);
    if (!layout_check(&layout, data->columns, names, error))
        return data_locate(data, header->line, error);
    data->header_line = header->has_title ? header->line : 0;
    data->is_delimited = !data->workbook;
    data->has_semicolons = header->separator == ';';
    set_headings(data, header);
    g_auto(RunningTotals) totals = running_totals_new(header->width);
    for (const TableRecord *row; (row = table_next(table, error));) {
        data->is_total = data->handler.take && is_total(&totals, row);
        if (!add_record(data, &layout, row, error))
            return false;
    }
    return !*error;
}
