// What the field `database` names: a SQLite file, spreadsheets, or a PostgreSQL server.
#pragma once

#include "kinds/sql/connection.h"
#include "kinds/sql/import.h"

typedef struct {
    char *location; // a path, or a URL without its password
    char *password; // or NULL
    Import *import; // of spreadsheets; else NULL
} SqlDatabase;

SqlDatabase *sql_database_open(const char *location, const char *password, CellNotation notation,
                               ImportCache *cache, GError **error);
void sql_database_free(SqlDatabase *database);

// Unless it `must_lock`, a WAL database that no one is writing is read without locks.
SqlConnection *sql_database_connect(const SqlDatabase *database, const QueryLimits *limits,
                                    bool must_lock, GError **error);

// Whether that file is one that the database is read from.
bool sql_database_has_file(const SqlDatabase *database, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlDatabase, sql_database_free)
