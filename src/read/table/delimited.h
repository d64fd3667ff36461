// The records of a text with separated cells, through libcsv.
#pragma once

#include "read/table/record.h"
#include "read/table/text_stream.h"

enum { NO_SEPARATOR = '\x1f' }; // for a table of one column, whose commas are text

typedef struct {
    char separator;
    bool has_quotes;   // else a quote is a character like any other
    bool trims_spaces; // around a cell, outside its quotes
    guint first_line;  // the lines before it are passed over
} CsvDialect;

// Reads the stream from its start. The stream must outlive the source. A blank line is no record.
RecordSource *delimited_source_new(TextStream *stream, const CsvDialect *dialect);
