// Runs a query that nobody vouches for, within limits, and compares results.
#pragma once

#include "kinds/sql/database.h"

// What came of a query. It borrows from the JSON that it was decoded from.
typedef struct {
    bool was_tried;
    const char *error;    // why it does not run, in which case the rest is empty; else NULL
    bool timed_out;       // that is the error
    json_t *columns;      // their names
    json_t *rows;         // only the first
    gint64 row_count;     // of all rows
    const char *key;      // the same whatever the order of the rows and the names of the columns
    const char *sequence; // stands for the rows in the order in which they came
    const char *order; // if it sorts, stands for that order, ties aside; `sequence` if no rows tie
    bool is_empty;     // it found nothing: no rows, or only NULLs
    const char *misnamed; // SQLite's error, if it took for a string what stands where a name does
    bool is_doubtful;     // it took for a string what may have been meant as a name
    bool fits;            // the one finding of sql_compare
} QueryResult;

// This and sql_compare give a QueryResult as the journal stores it, in a form that is frozen so
// that old stores replay. Only sql_result_decode reads that; NULL is a query that was not tried.
json_t *sql_run(const SqlDatabase *database, const char *query, const QueryLimits *limits,
                GError **error);
QueryResult sql_result_decode(const json_t *stored);

typedef enum {
    SQL_FITS_ORDER, // the rows are the other's, in an order that it allows
    SQL_FITS_CUT,   // they are those that the other gives, if its LIMIT keeps other rows of a tie
} SqlComparison;

json_t *sql_compare(const SqlDatabase *database, const char *query, const char *other,
                    SqlComparison comparison, const QueryLimits *limits, GError **error);

// Writes the query's whole result to a file, in the format that its ending names.
bool sql_save_rows(const SqlDatabase *database, const char *query, const QueryLimits *limits,
                   const char *path, GError **error);
