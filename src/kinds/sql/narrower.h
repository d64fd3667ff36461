// Whether one query's result is another's with columns left out, or in another order.
#pragma once

#include "kinds/sql/query.h"

// If `wide` sorts, the rows must come in its order. False where either has more rows than it shows.
bool result_is_part_of(const QueryResult *narrow, const QueryResult *wide);
