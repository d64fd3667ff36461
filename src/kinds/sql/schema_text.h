// Tables as a model is shown them.
#pragma once

#include "kinds/sql/schema.h"

// Its definition, with the samples that it has. With `columns` not NULL, it has only those.
void schema_append_table(GString *text, const SqlSchema *schema, const SqlTable *table,
                         const GPtrArray *columns, bool with_samples);

// One line, as "name(column, column)", with at most that many columns.
void schema_append_outline(GString *text, const SqlTable *table, guint most_columns);
