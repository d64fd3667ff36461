// Finds the header of a table as people save them, and the separator of one that is text.
#pragma once

#include "read/table/delimited.h"

enum { HEADER_SAMPLE_RECORDS = 100 }; // from the top of a table, which decide

// The columns that a caller is looking for.
typedef struct {
    guint (*count)(const GPtrArray *names, const void *payload); // how many of `names` are such
    const void *payload;
} WantedColumns;

// How many of the record's cells name a wanted column.
guint header_count_wanted(const TableRecord *record, const WantedColumns *wanted);

// How many of the record's cells could be the name of a column.
guint header_count_names(const TableRecord *record);

// The position of the header among `records`, of which none is blank and there is at least one.
guint header_find(const GPtrArray *records, const WantedColumns *wanted);

// The dialect of a text that begins with `start`, with the header's line as its `first_line`.
CsvDialect header_find_dialect(const char *start, const WantedColumns *wanted);
