// Makes the tables that were chosen for a question into a set that a query can join.
#pragma once

#include "kinds/sql/schema.h"

typedef struct {
    const GPtrArray *joins;  // SqlJoins
    const GPtrArray *ranked; // all SqlTables, the likeliest first
    GPtrArray *tables;       // those chosen so far
} JoinedTables;

// Adds tables that the query is thought to need, each after those that join it to the others.
void joined_tables_add_needed(JoinedTables *set, const GPtrArray *needed);

// Adds a table that the query may need. It gets the tables that join it only if those are few.
void joined_tables_add_spare(JoinedTables *set, SqlTable *table);
