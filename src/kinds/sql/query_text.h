// What the text of a query says, for the few things that an engine does not tell about one.
#pragma once

#include "kinds/sql/connection.h"

// The query with no comments, single spaces and its words in lower case.
char *sql_normalised(const char *query);

// SQLite reads a name in double quotes as a string when no column has it. Many queries rely on that
// for their values, but it also turns a wrong name into text. This is what a word's place says of
// it.
typedef enum { QUOTED_NAME, QUOTED_EITHER, QUOTED_VALUE } QuotedRole;

// The query with backticks, which always mean a name, around each such word whose role is at most
// `most`. So it no longer compiles if one of those is no column.
char *sql_with_strict_names(SqlConnection *connection, const char *query, QuotedRole most);

typedef struct {
    const char *end; // of the ORDER BY that decides the result's order; NULL when there is none
    bool has_offset;
    bool is_outermost; // it is in no subquery
    guint offset;      // of a cut
} SqlSorting;

// An ORDER BY in a subquery counts where the query only passes those rows on.
SqlSorting sql_sorting(const char *query);

// A SqlSorting for each ORDER BY that a LIMIT follows, at any depth, if any OFFSET is a number.
GArray *sql_cuts(const char *query);

// The query with its ties broken by every column, upwards or downwards.
char *sql_with_ties_broken(SqlConnection *connection, const char *query, SqlSorting sorting,
                           bool upwards);
