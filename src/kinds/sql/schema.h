// A database's tables, their columns with a few values of each, and how the tables join.
#pragma once

#include "kinds/sql/connection.h"

enum { SQL_EXCERPT_CHARACTERS = 500 }; // of a value that is looked at

typedef enum { HOLDS_TEXT, HOLDS_NUMBERS, HOLDS_BYTES, HOLDS_OTHER } ColumnContent;

typedef struct {
    char *name;         // as a user would give it
    char *spelt;        // as a query must
    GPtrArray *columns; // SqlColumn
    guint index;        // among the schema's tables
    bool is_view;       // it may take any time to give its first rows, so none are read
    bool is_sampled;    // its columns have their `samples`, `hashes` and `is_secret`
    bool is_read_whole; // the sample was all of its rows
} SqlTable;

struct SqlColumn {
    SqlTable *table;
    char *name, *spelt; // as a table's are
    char *type;         // as it was declared
    char *remark;       // what else a reader should know of it, or NULL
    ColumnContent holds;
    bool is_key;        // it is the primary key, or a part of it
    bool is_secret;     // no model may see its values
    GPtrArray *samples; // its first distinct values, as literals
    GHashTable *hashes; // the set of its sampled values, by g_str_hash
};

// Rows of two tables belong together where each column of `from` equals its fellow in `to`.
typedef struct {
    GPtrArray *from, *to; // SqlColumn
} SqlJoin;

struct SqlSchema {
    GPtrArray *tables;       // SqlTable
    GHashTable *by_name;     // a table's name to the table
    GPtrArray *foreign_keys; // SqlJoin
    bool has_broken_key;     // the foreign key that is being added names something that is absent
};

SqlSchema *schema_read(SqlConnection *connection);
void sql_schema_free(SqlSchema *schema);

// By its name or its spelling, in any case. NULL if there is none.
SqlTable *schema_find_table(const SqlSchema *schema, const char *name);
SqlColumn *table_find_column(const SqlTable *table, const char *name);

// Reads the first rows of a table, once. One that cannot be read has no samples.
void table_sample(SqlTable *table, SqlConnection *connection);
// Visits up to `rows` rows, with the start of each of these columns' values.
bool table_read_columns(const SqlTable *table, const GPtrArray *columns, guint rows,
                        SqlConnection *connection, SqlRowVisitor *visit, void *payload);

SqlJoin *join_new(SqlColumn *from, SqlColumn *to);
void join_free(SqlJoin *join);
SqlTable *join_source(const SqlJoin *join);
SqlTable *join_target(const SqlJoin *join);

// For engines.
SqlTable *schema_add_table(SqlSchema *schema, const char *name, const char *spelt, bool is_view);
SqlColumn *schema_add_column(SqlTable *table, const char *name, const char *spelt,
                             const char *type);

typedef struct {
    const char *table, *column, *target_table, *target_column;
    guint place; // in its foreign key, from 0
} SqlReference;

// The references of one foreign key come in order, after all tables.
void schema_add_reference(SqlSchema *schema, SqlReference reference);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlSchema, sql_schema_free)
