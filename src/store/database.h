// The connection behind a store. Callers hold its monitor.
#pragma once

#include "base/monitor.h"
#include "store/store.h"

#include <sqlite3.h>

struct Store {
    Monitor monitor;
    char *path;
    sqlite3 *connection;
    bool has_replies_apart;
    GHashTable *statements; // by the address of their SQL
};

// Gets each row's columns as text.
typedef bool RowReader(const char *const *columns, void *payload);

// Runs one constant statement, with `values` (NULL-terminated, or NULL) bound as text.
// A reader that returns false has met something that is not what was stored.
bool database_query(Store *store, const char *sql, const char *const *values, RowReader *read,
                    void *payload, GError **error);
bool database_execute(Store *store, const char *sql, const char *const *values, GError **error);

// Whether the statement gives a row.
bool database_finds(Store *store, const char *sql, const char *const *values);

#define VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

bool database_begin(Store *store, GError **error);

// Commits if `succeeded`, and otherwise rolls back. Returns whether it is committed.
bool database_end(Store *store, bool succeeded, GError **error);

bool database_note_use(Store *store, const char *run, const char *key, GError **error);
