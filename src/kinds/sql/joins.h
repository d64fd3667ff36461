// How tables join: by their foreign keys, or else by what their columns are called.
#pragma once

#include "kinds/sql/schema.h"

// The SqlJoins among these SqlTables.
GPtrArray *joins_among(const SqlSchema *schema, const GPtrArray *tables);

// The fewest joins that lead from any of the SqlTables `from` to `to`, in that order, borrowed from
// `joins`. It is empty if they include it, and NULL if it is out of reach.
GPtrArray *joins_path(const GPtrArray *joins, const GPtrArray *from, const SqlTable *to);

// As "a.x = b.y".
void join_append_condition(GString *text, const SqlJoin *join);
