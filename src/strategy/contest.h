// Choosing the best of several thoughts about one slice of the input: by their checks, a judge or
// a person. A caller with other work takes it a step at a time.
#pragma once

#include "strategy/search.h"

typedef struct {
    Scorer by; // BY_CHECK leaves to the judge what the check neither fails, proves nor scores
    guint places;
    bool is_strict;     // those that fail the check lose even when all do
    bool always_scores; // even when there is a place for all
    bool never_judges;
} Terms;

typedef struct Contest Contest;

// The earlier of two equal thoughts wins.
Contest *contest_new(Search *search, const Problem *problem, const GPtrArray *thoughts,
                     Terms terms);
void contest_free(Contest *contest);

// Goes on as far as it can. Returns what to wait for before calling again, or NULL once decided.
Future *contest_advance(Contest *contest);

// Best first. The others are marked as pruned.
GPtrArray *contest_winners(Contest *contest);

// A whole contest about the whole input, for one place. NULL when there are no thoughts.
Thought *contest_hold(Search *search, const GPtrArray *thoughts, Terms terms);

// Whether the judge or a person has given it a score that none can beat.
bool has_full_marks(const Search *search, const Thought *thought);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contest, contest_free)
