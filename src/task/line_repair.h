// What a kind supplies for `line-search`, whose tree has places on one level and candidates on the
// next.
//
// A draft is the input, or a checked candidate that is built on. The functions add the thoughts
// that they make to the graph, and return arrays of those that are worth going on with.
#pragma once

#include "thoughts/graph.h"

struct Search;

enum {
    MOST_SURPRISE_CALLS = 4, // of one `find_places`
    MOST_CALLS_A_PLACE = 3,  // of one `rewrite`; all but one of them ask for one sample
};

// What a search may use.
typedef struct {
    bool asks;    // the model
    bool mutates; // small changes that need no model
} RepairMeans;

typedef struct {
    // Whether the run starts from a failure that a small change could mend.
    bool (*suits)(const struct Search *search);
    // Whether all the code that may change is so short that it is quickly written anew.
    bool (*is_short)(const struct Search *search);
    // At most `count` steps below the draft, the likeliest first.
    GPtrArray *(*find_places)(struct Search *search, Thought *draft, guint count,
                              RepairMeans means);
    // Whether the first of the place's small changes has passed all tests in a quick trial.
    bool (*has_passed_trial)(const struct Search *search, const Thought *place);

    // These three make candidates, which may repeat each other. The model's, for several places:
    GPtrArray *(*rewrite)(struct Search *search, const GPtrArray *places, guint samples);
    // Small changes that need no model: at most `count`, after the likeliest `skipped`.
    GPtrArray *(*mutate)(struct Search *search, Thought *place, guint skipped, guint count);
    // The model's for all of the code round the places. Each `round`, from 0, gives other samples.
    GPtrArray *(*widen)(struct Search *search, Thought *draft, const GPtrArray *places, guint round,
                        guint samples);

    // Runs the tests that the draft fails, for a short time, and returns the candidates that
    // deserve the whole check. Those that ran out of that time are added to `slow`.
    GPtrArray *(*screen)(struct Search *search, const Thought *draft, const GPtrArray *candidates,
                         GPtrArray *slow);
    // How much the candidate changes, in tokens of code.
    guint (*change_size)(const struct Search *search, const Thought *candidate);
    // Of a candidate that failed its check: whether it passed more tests than that other one.
    bool (*gets_further)(struct Search *search, const Thought *candidate, const Thought *other);
} LineRepair;
