// The results of a problem's queries, by way of its journal.
#pragma once

#include "kinds/sql/query.h"
#include "task/kind.h"

// Once there is an error, the query is not tried. The result lasts as long as the scheduler.
QueryResult result_of_query(CallScheduler *calls, const Problem *problem, const char *query,
                            GError **error);

// Any mistake may find nothing, so such a query has a key of its own.
char *result_key(const QueryResult *result, const char *query);

// Whether `query` gives its rows in an order that `sorter`, which gives the same rows, allows.
bool result_fits_order(CallScheduler *calls, const Problem *problem, const char *query,
                       const char *sorter, GError **error);

// Whether `query` is right by a gold query.
bool result_matches_gold(CallScheduler *calls, const Problem *problem, const char *query,
                         const char *gold, GError **error);
