// The vote among queries, by their results.
#pragma once

#include "search/search.h"

// The kind's `regroup_votes`.
void sql_regroup_votes(Search *search, GArray *votes);
