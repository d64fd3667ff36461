// What a `reduce` takes from the thoughts that it is given.
#pragma once

#include "strategies/got/jobs.h"

// One finding, with what the reducer has read from it.
typedef struct {
    Thought *thought;
    const Finding *finding;
    json_t *value;
} Entry;

// A GArray of Entry, which owns their values. A thought that cannot be read is marked so.
GArray *entries_gather(Job *job);
// Those of them that count, lent.
GArray *entries_sift(Job *job, const GArray *all);

bool entry_is_on_seam(const Job *job, const Entry *entry);
