// A user's SQLite file, which is only ever read.
#pragma once

#include "base/json.h"

// Each table's definition, with a few of each column's values.
char *sql_describe(const char *path, GError **error);

typedef struct {
    double seconds;
    bool (*may_go_on)(void *payload, GError **error); // optional
    void *payload;
} SqlPatience;

// {"key", "columns", "rows", "row_count"}, with only the first rows; or {"error"}, if the query is
// at fault. The key is the same whatever the order of the rows and the names of the columns.
json_t *sql_run(const char *path, const char *query, const SqlPatience *patience, GError **error);
