// Ranks tables and columns by the words of a question.
#pragma once

#include "kinds/sql/stored_values.h"

// The SqlTables, likeliest first. `values` are the question's StoredValues, or NULL. `matched`
// is set to the number that have any of its words.
GPtrArray *rank_tables(const GPtrArray *tables, const char *question, const GArray *values,
                       guint *matched);

// The table's SqlColumns, likeliest first. Keys come before other columns that no word points to.
GPtrArray *rank_columns(const SqlTable *table, const char *question, const GArray *values);
