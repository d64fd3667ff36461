// A user's SQLite file, which is only ever read, and the queries that run on it.
#pragma once

#include "base/json.h"

#include <sqlite3.h>
#include <sys/stat.h>

typedef struct {
    sqlite3 *database; // NULL when it could not be opened
    bool is_unlocked;
    struct stat opened;
} SqlFile;

// Unless it `must_lock`, a WAL database that no one is writing is read without locks.
SqlFile sql_file_open(const char *path, bool must_lock, GError **error);
// Whether it changed while it was read without locks, so that what was read cannot be trusted.
bool sql_file_was_disturbed(const SqlFile *file);
void sql_file_clear(SqlFile *file);

// Each table's definition, with a few of each column's values.
char *sql_describe(const char *path, GError **error);

// A cell of the current row as text; empty for NULL.
const char *sql_text_at(sqlite3_stmt *statement, int column);
char *sql_excerpt_at(sqlite3_stmt *statement, int column, size_t characters);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SqlFile, sql_file_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

// The rest, in query.c, runs a query that nobody vouches for, within limits.
typedef struct {
    double seconds;
    bool (*may_go_on)(void *payload, GError **error); // optional
    void *payload;
} QueryLimits;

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
json_t *sql_run(const char *path, const char *query, const QueryLimits *limits, GError **error);
QueryResult sql_result_decode(const json_t *stored);

typedef enum {
    SQL_FITS_ORDER, // the rows are the other's, in an order that it allows
    SQL_FITS_CUT,   // they are those that the other gives, if its LIMIT keeps other rows of a tie
} SqlComparison;

json_t *sql_compare(const char *path, const char *query, const char *other,
                    SqlComparison comparison, const QueryLimits *limits, GError **error);
