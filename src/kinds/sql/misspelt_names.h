// Mends the names that a model respells to avoid quotes, as `unit_price` for "Unit Price".
#pragma once

#include "kinds/sql/schema.h"

// The query, with the right spelling of each such name of these SqlTables or of their columns.
char *respell_names(const SqlSchema *schema, const GPtrArray *tables, const char *query);
