// Tells a model where a column is, when its query looked for it in the wrong table.
#pragma once

#include "kinds/sql/schema.h"

// Sentences about a query that did not compile, or an empty text. It speaks only of `tables`.
char *explain_misplaced_columns(const SqlSchema *schema, const GPtrArray *tables,
                                const char *query);
