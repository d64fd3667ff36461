#include "read/table/table_reader.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "read/table/sheet.h"
#include "read/table/xml_part.h"

#include <string.h>
#include <unistd.h>

enum { SAMPLE_BYTES = 256 << 10 };

struct TableReader {
    TableHeader header;
    RecordSource *source;
    TableRecord *row; // the last that was given out
    guint wanted;     // columns that the header has
    bool owns_input;  // the stream and its descriptor, or the workbook

    TextStream *stream; // NULL for a sheet
    int descriptor;
    CsvDialect dialect;

    Workbook *workbook; // NULL for a text
    guint sheet;
    guint margin; // empty columns to the left of the table
};

static bool pass_on(GError **fault, GError **error) {
    if (!*fault)
        return true;
    g_propagate_error(error, g_steal_pointer(fault));
    return false;
}

static bool restart(TableReader *table, GError **error) {
    g_clear_pointer(&table->source, record_source_free);
    table->source = table->stream ? delimited_source_new(table->stream, &table->dialect)
                                  : sheet_source_new(table->workbook, table->sheet, error);
    return table->source != NULL;
}

static GStrv make_unique(char *const *names) {
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GStrv unique = g_new0(char *, g_strv_length((char **)names) + 1);
    for (guint i = 0; names[i]; i++) { // the first column with a name keeps it
        g_autofree char *name = text_squeezed(names[i]);
        g_autofree char *key = g_utf8_casefold(name, -1);
        if (*name && !g_hash_table_contains(uses, key)) {
            g_hash_table_insert(uses, g_steal_pointer(&key), GUINT_TO_POINTER(1));
            unique[i] = g_steal_pointer(&name);
        }
    }
    for (guint i = 0; names[i]; i++) {
        g_autofree char *stem =
            text_is_blank(names[i]) ? g_strdup_printf("column_%u", i + 1) : text_squeezed(names[i]);
        g_autofree char *stem_key = g_utf8_casefold(stem, -1);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, stem_key));
        while (!unique[i]) {
            g_autofree char *name =
                ++count > 1 ? g_strdup_printf("%s_%u", stem, count) : g_strdup(stem);
            g_autofree char *key = g_utf8_casefold(name, -1);
            if (g_hash_table_contains(uses, key))
                continue;
            g_hash_table_insert(uses, g_steal_pointer(&key), GUINT_TO_POINTER(1));
            g_hash_table_insert(uses, g_strdup(stem_key), GUINT_TO_POINTER(count));
            unique[i] = g_steal_pointer(&name);
        }
    }
    return unique;
}

// `record` is NULL where the table is empty.
static void set_names(TableReader *table, const TableRecord *record, guint width,
                      const TableOptions *options) {
    TableHeader *header = &table->header;
    header->width = record ? width : 0;
    header->line = record ? record->line : 0;
    header->names = g_new0(char *, header->width + 1);
    for (guint i = 0; i < header->width; i++)
        header->names[i] = g_strdup(table_record_cell(record, table->margin + i)->text);
    header->unique_names = make_unique(header->names);
    table->wanted = record ? header_count_wanted(record, &options->wanted) : 0;
}

static bool has_sound_quotes(TableReader *table) {
    g_autoptr(GError) fault = NULL;
    restart(table, NULL);
    for (TableRecord *record; (record = table->source->next(table->source, &fault));)
        table_record_free(record);
    return !fault;
}

// Whether a line before `line` holds more than separators, or the name of the separator.
static bool has_text_above(TextStream *stream, guint line) {
    g_autoptr(GString) text = g_string_new(NULL);
    text_stream_rewind(stream);
    for (guint at; (at = text_stream_next_line(stream, text, NULL)) && at < line;)
        if (text->str[strspn(text->str, " \t,;|\"")] && !g_str_has_prefix(text->str, "sep="))
            return true;
    return false;
}

TableReader *table_open_text(TextStream *stream, const TableOptions *options, GError **error) {
    g_autofree char *start = text_stream_start(stream, SAMPLE_BYTES, error);
    if (!start)
        return NULL;
    g_autoptr(TableReader) table = g_new(TableReader, 1);
    *table =
        (TableReader){.stream = stream, .dialect = header_find_dialect(start, &options->wanted)};
    table->header.is_spaced = table->dialect.trims_spaces;
    table->dialect.trims_spaces |= options->trims_spaces;
    // A spreadsheet quotes cells between tabs, and most other programs do not.
    if (table->dialect.separator == '\t')
        table->dialect.has_quotes = has_sound_quotes(table);
    table->header.separator = table->dialect.separator;
    table->header.has_byte_order_mark = text_stream_has_mark(stream);
    table->header.has_title = has_text_above(stream, table->dialect.first_line);
    restart(table, NULL);
    g_autoptr(GError) fault = NULL;
    g_autoptr(TableRecord) names = table->source->next(table->source, &fault);
    if (names && !table_record_filled(names))
        g_clear_pointer(&names, table_record_free);
    set_names(table, names, names ? names->cells->len : 0, options);
    return pass_on(&fault, error) ? g_steal_pointer(&table) : NULL;
}

// The columns that the rows of a sheet use.
typedef struct {
    guint first, end;
    gsize rows;
} SheetRange;

static void range_include(SheetRange *range, const TableRecord *record) {
    guint first = 0;
    while (first < record->cells->len && text_is_blank(table_record_cell(record, first)->text))
        first++;
    if (first == record->cells->len)
        return;
    range->first = MIN(range->first, first);
    range->end = MAX(range->end, table_record_extent(record));
    range->rows++;
}

// A sheet has no width of its own, so it is read once to find the columns that it uses.
TableReader *table_open_sheet(Workbook *workbook, guint index, const TableOptions *options,
                              GError **error) {
    g_autoptr(TableReader) table = g_new(TableReader, 1);
    *table = (TableReader){.header.sheet = workbook_sheet(workbook, index)->name,
                           .workbook = workbook,
                           .sheet = index};
    if (!restart(table, error))
        return NULL;
    g_autoptr(GPtrArray) sample = g_ptr_array_new_with_free_func((GDestroyNotify)table_record_free);
    g_autoptr(GError) fault = NULL;
    SheetRange range = {G_MAXUINT};
    for (TableRecord *record; (record = table->source->next(table->source, &fault));) {
        if (sample->len < HEADER_SAMPLE_RECORDS && table_record_filled(record)) {
            g_ptr_array_add(sample, record);
            continue;
        }
        range_include(&range, record);
        table_record_free(record);
    }
    guint longest = 0;
    for (guint i = 0; i < sample->len; i++)
        longest = MAX(longest, ((TableRecord *)sample->pdata[i])->cells->len);
    for (guint i = 0; i < sample->len; i++) // as a spreadsheet would write them in CSV
        while (((TableRecord *)sample->pdata[i])->cells->len < longest)
            table_record_add(sample->pdata[i], NULL, 0, CELL_EMPTY);
    guint header = sample->len ? header_find(sample, &options->wanted) : 0;
    for (guint i = header; i < sample->len; i++)
        range_include(&range, sample->pdata[i]);
    table->margin = sample->len ? range.first : 0;
    table->header.has_title = header > 0;
    set_names(table, sample->len ? sample->pdata[header] : NULL, range.end - table->margin,
              options);
    if (!fault && range.rows * table->header.width * sizeof(TableCell) > LIMIT_WORKBOOK_BYTES) {
        zip_fail_too_large(&fault);
        g_prefix_error(&fault, "%s: ", workbook->name);
    }
    return pass_on(&fault, error) && restart(table, error) ? g_steal_pointer(&table) : NULL;
}

static TableReader *open_named_sheet(Workbook *workbook, const TableOptions *options,
                                     GError **error) {
    g_autofree const char **names = g_new0(const char *, workbook->sheets->len + 1);
    for (guint i = 0; i < workbook->sheets->len; i++)
        names[i] = workbook_sheet(workbook, i)->name;
    int index = text_index(options->sheet, names);
    if (index >= 0)
        return table_open_sheet(workbook, (guint)index, options, error);
    fail_unknown(error, "sheet", options->sheet, names);
    g_prefix_error(error, "%s: ", workbook->name);
    return NULL;
}

TableReader *table_open_workbook(Workbook *workbook, const TableOptions *options, GError **error) {
    if (options->sheet)
        return open_named_sheet(workbook, options, error);
    g_autoptr(TableReader) first = NULL;
    for (guint i = 0; i < workbook->sheets->len; i++) {
        g_autoptr(TableReader) table = table_open_sheet(workbook, i, options, error);
        if (!table || (options->wanted.count ? table->wanted : table->header.width))
            return g_steal_pointer(&table);
        if (!first || !first->header.width) {
            g_clear_pointer(&first, table_free);
            first = g_steal_pointer(&table);
        }
    }
    if (!first)
        fail(error, ERROR_USAGE, "%s has no sheet of cells; name another workbook", workbook->name);
    return g_steal_pointer(&first);
}

TableReader *table_open(const char *path, const TableOptions *options, GError **error) {
    const char *name = strcmp(path, "-") ? path : "standard input";
    int descriptor = seekable_file_open(path, name, error);
    if (descriptor < 0)
        return NULL;
    TableReader *table = NULL;
    if (zip_is_archive(descriptor)) {
        Workbook *workbook = workbook_open_descriptor(descriptor, name, error);
        table = workbook ? table_open_workbook(workbook, options, error) : NULL;
        if (workbook && !table)
            workbook_free(workbook);
    } else {
        TextStream *stream = text_stream_new(descriptor, name);
        table = table_open_text(stream, options, error);
        if (!table) {
            text_stream_free(stream);
            close(descriptor);
        }
    }
    if (table) {
        table->owns_input = true;
        table->descriptor = descriptor;
    }
    return table;
}

const TableHeader *table_header(const TableReader *table) {
    return &table->header;
}

static bool repeats_header(const TableRecord *row, const TableHeader *header) {
    bool is_same = header->width > 1;
    for (guint i = 0; is_same && i < header->width; i++)
        is_same = g_ascii_strcasecmp(table_record_cell(row, i)->text, header->names[i]) == 0;
    return is_same;
}

// In a text of one column, "" is how a row with an empty cell is told from a blank line.
static bool is_empty_row(const TableReader *table, const TableRecord *row) {
    bool is_empty_cell = table->stream && table->header.width == 1 && row->cells->len == 1 &&
                         table_record_cell(row, 0)->type == CELL_EMPTY;
    return !is_empty_cell && !table_record_filled(row);
}

const TableRecord *table_next(TableReader *table, GError **error) {
    const TableHeader *header = &table->header;
    TableRecord *row = NULL;
    do {
        g_clear_pointer(&table->row, table_record_free);
        row = table->row = table->source->next(table->source, error);
        if (!row)
            return NULL;
        if (table->margin)
            g_array_remove_range(row->cells, 0, MIN(table->margin, row->cells->len));
    } while (row->line <= header->line || is_empty_row(table, row) || repeats_header(row, header));
    if (table->stream && table_record_extent(row) > header->width) {
        fail(
            error, ERROR_USAGE,
            "%s:%u: this row has %u cells and the header %u; put quotes around a cell that holds the separator",
            text_stream_name(table->stream), row->line, row->cells->len, header->width);
        return NULL;
    }
    g_array_set_size(row->cells, MIN(row->cells->len, header->width));
    return row;
}

bool table_rewind(TableReader *table, GError **error) {
    return restart(table, error);
}

void table_free(TableReader *table) {
    g_clear_pointer(&table->row, table_record_free);
    g_clear_pointer(&table->source, record_source_free);
    if (table->owns_input && table->stream) {
        text_stream_free(table->stream);
        close(table->descriptor);
    } else if (table->owns_input) {
        workbook_free(table->workbook);
    }
    g_strfreev(table->header.names);
    g_strfreev(table->header.unique_names);
    g_free(table);
}
