// A vote on each field of answers that are JSON objects under a schema.
#pragma once

#include "search/search.h"

// Returns the answer that has the commonest value in every field, which may be a new thought. That
// is `winner` where the answers have no such fields, or unless `may_assemble`. The search's report
// gets the votes for each field of the answer that is returned, and the fewest of those.
Thought *field_votes_decide(Search *search, const GPtrArray *voters, Thought *winner,
                            bool may_assemble);
