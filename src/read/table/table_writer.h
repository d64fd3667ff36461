// Writes rows as CSV, TSV or JSON lines. Text stays text when a spreadsheet opens the file.
#pragma once

#include "base/json.h"

#include <stdio.h>

typedef enum { TABLE_CSV, TABLE_TSV, TABLE_JSON_LINES } TableFormat;

// By the ending: .csv, .tsv, or .jsonl and .ndjson. "-" is JSON lines. Fails for any other.
bool table_format_of(const char *path, TableFormat *format, GError **error);

// The text, after an apostrophe if a spreadsheet could take it for a formula.
char *spreadsheet_text(const char *text);

// Appends one row and its line end. `cells` is an array of any JSON values; null is an empty cell.
// `names` are the keys of a JSON line. The first `verbatim` cells get no apostrophe.
void table_append_row(GString *text, TableFormat format, char *const *names, const json_t *cells,
                      guint verbatim);

typedef struct TableWriter TableWriter;

// Replaces the file, or with "-" writes to standard output. `names` head the columns.
TableWriter *table_writer_open(const char *path, char *const *names, GError **error);
bool table_writer_add(TableWriter *writer, const json_t *cells, GError **error);
// Writes out what is buffered. Call it after the last row.
bool table_writer_flush(TableWriter *writer, GError **error);
void table_writer_free(TableWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableWriter, table_writer_free)
