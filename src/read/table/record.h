// The records of a table as its file holds them, before one of them is taken for the header.
#pragma once

#include <glib.h>
#include <stdbool.h>

// What a cell was stored as. CSV and TSV have only empty cells and text.
typedef enum {
    CELL_EMPTY,
    CELL_TEXT,
    CELL_NUMBER,    // "-1234.5" or "1e+30": a decimal point, and no grouping
    CELL_BOOLEAN,   // "TRUE" or "FALSE"
    CELL_DATE,      // "2024-03-01"
    CELL_DATE_TIME, // "2024-03-01 14:30:00"
    CELL_TIME,      // "14:30:00"; a duration may have more than 23 hours
    CELL_ERROR,     // a formula's error, such as "#N/A"
} CellType;

typedef struct {
    char *text; // valid UTF-8, and never NULL
    CellType type;
} TableCell;

typedef struct {
    guint line;      // where it starts in a text, or its row in a sheet; from 1
    guint last_line; // where it ends
    GArray *cells;   // TableCell
} TableRecord;

TableRecord *table_record_new(guint line);
// Copies the text. A cell with none is CELL_EMPTY.
void table_record_add(TableRecord *record, const char *text, size_t length, CellType type);
// Past the record's end, an empty cell.
const TableCell *table_record_cell(const TableRecord *record, guint column);
// How many cells hold more than white space.
guint table_record_filled(const TableRecord *record);
// How many cells there are up to the last that holds more than white space.
guint table_record_extent(const TableRecord *record);
void table_record_free(TableRecord *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableRecord, table_record_free)

// What a reader of one format offers. It is the first member of that reader's own struct.
typedef struct RecordSource RecordSource;
struct RecordSource {
    // A new record. NULL at the end, or with `error` set.
    TableRecord *(*next)(RecordSource *source, GError **error);
    void (*free)(RecordSource *source);
};

void record_source_free(RecordSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordSource, record_source_free)
