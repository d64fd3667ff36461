// Mends a query that uses columns of tables which it does not join, or joins them wrongly.
#pragma once

#include "kinds/sql/schema.h"

// `tables` are the SqlTables that it may join. NULL if there is nothing of that kind to mend.
char *mend_joins(const SqlSchema *schema, const GPtrArray *tables, const char *query);
