// What hindsight adds to an outcome, once the search is over.
#pragma once

#include "base/json.h"
#include "search/search.h"

// Adds "grade", "any_correct" and "first_wrong_step". The label may be NULL.
bool outcome_grade(json_t *outcome, const Search *search, CallScheduler *calls, const char *label,
                   GError **error);
