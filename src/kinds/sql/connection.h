// A connection that only reads, to either engine. One thread uses it at a time.
#pragma once

#include "base/json.h"

typedef struct SqlConnection SqlConnection;
typedef struct SqlSchema SqlSchema;
typedef struct SqlColumn SqlColumn;

// Frozen: the values are hashed into the keys of results.
typedef enum { SQL_INTEGER = 1, SQL_REAL, SQL_TEXT, SQL_BLOB, SQL_NULL } SqlType;

// One cell, which lasts until the next row is read.
typedef struct {
    SqlType type;
    const char *text; // as the engine spells it, which may be invalid UTF-8; empty for NULL
    int length;       // of the text, in bytes
    gint64 integer;   // of an SQL_INTEGER
    double real;      // of an SQL_REAL
} SqlValue;

// Returns whether to go on.
typedef bool SqlRowVisitor(void *payload, const SqlValue *values, int width);

typedef struct {
    double seconds;                                   // for each statement
    bool (*may_go_on)(void *payload, GError **error); // optional
    void *payload;
} QueryLimits;

typedef enum { WITHIN_LIMITS, PAST_TIME, PAST_HEAP, PAST_SIZE } QueryExcess;

typedef struct {
    const char *name;          // as its makers spell it
    const char *prompt;        // the phrase that tells a model of its dialect
    const char *collation;     // what follows a column's number to sort by its bytes
    bool takes_names_for_text; // a word in double quotes is a string where no column has that name

    // Fails, with the connection's `failure`, where the tables cannot be listed.
    bool (*read_schema)(SqlConnection *connection, SqlSchema *schema);
    // An expression for the start of the column's values, which is NULL for bytes.
    char *(*excerpt_of)(const SqlColumn *column);
    // Nobody vouches for the statements that follow.
    void (*confine)(SqlConnection *connection);
    // Sets `columns` before the first row. On failure it sets `message`, `excess` or `failure`,
    // unless the visitor ended it.
    bool (*read)(SqlConnection *connection, const char *query, SqlRowVisitor *visit, void *payload);
    // Sets `message` if it does not.
    bool (*compiles)(SqlConnection *connection, const char *query);
    // Whether the data changed while it was read without locks, so that nothing read can be
    // trusted.
    bool (*was_disturbed)(const SqlConnection *connection);
    void (*close)(SqlConnection *connection);
} SqlEngine;

// The first member of each engine's own struct.
struct SqlConnection {
    const SqlEngine *engine;
    QueryLimits limits;
    gint64 deadline;    // of the statement under way, in monotonic time
    json_t *columns;    // the names of the last statement's
    char *message;      // why the engine refused the last statement; it quotes no cell
    QueryExcess excess; // the limit that the last statement passed
    GError *failure;    // why no statement can run any more
};

bool sql_read(SqlConnection *connection, const char *query, SqlRowVisitor *visit, void *payload);
// Why the last statement failed, in words.
char *sql_explain_failure(const SqlConnection *connection);
void sql_close(SqlConnection *connection);

// For engines. The first takes the message, and returns false.
bool sql_refuse(SqlConnection *connection, char *message);
// Notes the reason, if the statement under way must end.
bool sql_must_stop(SqlConnection *connection);
// The message, up to any text between two `quote`s that is not the query's own.
char *sql_message_without_cells(const char *message, char quote, const char *query);

#define SQL_ONLY_READS "not authorized: the query may only read"
#define SQL_ONLY_ONE "give exactly one query"

// One line of valid UTF-8.
char *sql_value_excerpt(const SqlValue *value, size_t characters);
// In single quotes, if it is text.
char *sql_value_literal(const SqlValue *value, size_t characters);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlConnection, sql_close)
