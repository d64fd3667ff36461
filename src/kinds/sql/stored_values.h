// Finds the values in a database that resemble the words of a question.
#pragma once

#include "kinds/sql/schema.h"

typedef struct {
    const SqlColumn *column;
    char *literal;
    guint64 words;  // a bit for each word of the question that it holds
    guint letters;  // of those words
    bool is_quoted; // the question holds all of it
} StoredValue;

// The best StoredValues of these SqlTables, best first. It samples the tables.
GArray *stored_values_find(const GPtrArray *tables, const char *question,
                           SqlConnection *connection);
