#include "read/table/record.h"

#include "base/text.h"

static char no_text[] = ""; // shared by all empty cells

static void cell_clear(TableCell *cell) {
    if (cell->text != no_text)
        g_free(cell->text);
}

TableRecord *table_record_new(guint line) {
    TableRecord *record = g_new(TableRecord, 1);
    *record = (TableRecord){line, line, g_array_new(FALSE, FALSE, sizeof(TableCell))};
    g_array_set_clear_func(record->cells, (GDestroyNotify)cell_clear);
    return record;
}

void table_record_add(TableRecord *record, const char *text, size_t length, CellType type) {
    TableCell cell = {length ? g_strndup(text, length) : no_text, length ? type : CELL_EMPTY};
    g_array_append_val(record->cells, cell);
}

const TableCell *table_record_cell(const TableRecord *record, guint column) {
    static const TableCell empty = {no_text, CELL_EMPTY};
    return column < record->cells->len ? &g_array_index(record->cells, TableCell, column) : &empty;
}

guint table_record_filled(const TableRecord *record) {
    guint count = 0;
    for (guint i = 0; i < record->cells->len; i++)
        count += !text_is_blank(table_record_cell(record, i)->text);
    return count;
}

guint table_record_extent(const TableRecord *record) {
    guint extent = record->cells->len;
    while (extent && text_is_blank(table_record_cell(record, extent - 1)->text))
        extent--;
    return extent;
}

void table_record_free(TableRecord *record) {
    g_array_unref(record->cells);
    g_free(record);
}

void record_source_free(RecordSource *source) {
    source->free(source);
}
