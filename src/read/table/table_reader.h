// Reads a table from CSV, TSV or a sheet of a workbook, a row at a time and in constant memory.
//
//     g_autoptr(TableReader) table = table_open(path, &(TableOptions){0}, error);
//     for (const TableRecord *row; table && (row = table_next(table, error));) ...
//
// It finds the separator and the header. It passes over what stands above the header, empty rows,
// and rows that repeat the header. Every error names the file, and the line where there is one.
#pragma once

#include "read/table/header.h"
#include "read/table/workbook.h"

typedef struct {
    WantedColumns wanted; // helps to find the header, and the sheet; may be zeros
    const char *sheet;    // its name; NULL for the first with a wanted column, or else with rows
    bool trims_spaces;    // around the cells of a text, outside their quotes
} TableOptions;

typedef struct {
    guint width;        // 0 for a file or sheet with nothing in it
    GStrv names;        // as they were written
    GStrv unique_names; // trimmed; "column_3" for an empty one, "name_2" for a second "name"
    guint line;
    bool has_title;           // something stands above it
    char separator;           // 0 for a sheet, and NO_SEPARATOR for a text of one column
    bool is_spaced;           // a text that was typed as "a, b", with a space after each separator
    bool has_byte_order_mark; // as Excel needs to know that a text is UTF-8
    const char *sheet;        // its name, or NULL
} TableHeader;

typedef struct TableReader TableReader;

// The file's content tells its format. Text may be gzipped, and "-" is standard input.
TableReader *table_open(const char *path, const TableOptions *options, GError **error);

// These read a stream or a workbook that outlives the table.
TableReader *table_open_text(TextStream *stream, const TableOptions *options, GError **error);
TableReader *table_open_workbook(Workbook *workbook, const TableOptions *options, GError **error);
TableReader *table_open_sheet(Workbook *workbook, guint index, const TableOptions *options,
                              GError **error);

const TableHeader *table_header(const TableReader *table);

// The next row, which is valid until the next call. NULL at the end, or with `error` set. A row has
// at most the header's width, and table_record_cell gives an empty cell past the end of a short
// one.
const TableRecord *table_next(TableReader *table, GError **error);

// Goes back to the first row.
bool table_rewind(TableReader *table, GError **error);

void table_free(TableReader *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableReader, table_free)
