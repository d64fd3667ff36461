// What a query does with a column, as far as its text shows.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool is_named;
    bool is_computed; // added up, rounded, cast, or part of some arithmetic
    bool is_compared; // by size, as in min, in > or in a sort that a LIMIT cuts
    bool is_sorted;
    bool is_dated; // given to a function of dates
    // It is compared with a number that is written with fewer digits than `code_width`, or with a
    // zero in front, so that SQLite would compare the wrong texts.
    bool meets_short_number;
} ColumnUse;

ColumnUse column_use_in(const char *query, const char *column, guint code_width);

// Whether the query has that name anywhere.
bool query_has_name(const char *query, const char *name);

// Whether a * takes all columns of a table.
bool query_takes_all_columns(const char *query);
