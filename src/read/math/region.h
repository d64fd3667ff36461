// A set of real numbers, as intervals that are in order and do not touch.
#pragma once

#include "read/math/scalar.h"

typedef struct {
    const Scalar *low, *high; // from scalar_as_real
    bool has_low, has_high;   // whether that end belongs to it
} Interval;

typedef GArray Region; // of Interval

// With NULL, the empty set.
const Region *region_new(Arena *arena, const Interval *interval);
// The numbers x for which `x relation bound` holds: one of < ≤ > ≥ ≠ =.
const Region *region_beside(Arena *arena, gunichar relation, const Scalar *bound);
// `operation` is ∪, ∩ or ∖.
const Region *region_combine(Arena *arena, const Region *a, gunichar operation, const Region *b);
const Region *region_complement(Arena *arena, const Region *a);
