// Choosing the best of several thoughts about one slice of the input: by their checks, a judge or
// a person. A caller with other work takes it a step at a time.
#pragma once

#include "search/search.h"

typedef struct {
    Scorer by; // BY_CHECK leaves to the judge what the check neither fails, proves nor scores
    guint places;
    bool is_strict;     // those that fail the check lose even when all do
    bool always_scores; // even when there is a place for all
    bool never_judges;
} SelectOptions;

typedef struct Selection Selection;

// The earlier of two equal thoughts wins.
Selection *selection_new(Search *search, const Problem *problem, const GPtrArray *thoughts,
                         SelectOptions options);
void selection_free(Selection *selection);

// Goes on as far as it can. Returns what to wait for before calling again, or NULL once decided.
Future *selection_advance(Selection *selection);

// Best first. The others are marked as pruned.
GPtrArray *selection_winners(Selection *selection);

// A whole selection about the whole input, for one place. NULL when there are no thoughts.
Thought *select_best(Search *search, const GPtrArray *thoughts, SelectOptions options);

// Whether the judge or a person has given it a score that none can beat.
bool has_full_marks(const Search *search, const Thought *thought);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)
