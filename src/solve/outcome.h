// How a search ended, as the JSON document that users read.
#pragma once

#include "base/json.h"
#include "search/search.h"

typedef struct {
    const char *id;
    const char *model;
    const char *judge; // NULL when the model judges itself
    guint64 seed;
    bool has_prices;
    Spending spending;
    double seconds;
} RunFacts;

extern const char *const status_names[]; // by reckon_status, then NULL
extern const char *const stop_names[];   // by reckon_stop, then NULL

// What is known before the search: the members that say what was asked.
json_t *question_to_json(const Search *search, const RunFacts *facts);

// Stored replies included. The cost is NAN when unknown.
Usage spending_total(const RunFacts *facts);

json_t *spending_to_json(const RunFacts *facts);
json_t *outcome_to_json(const Search *search, const RunFacts *facts);

// Why the search counts as failed, or NULL.
const GError *outcome_error(const Search *search);

// The text of `document`, which may be NULL, with "graph", "exchanges" and any "fields" added. It
// is written a thought at a time, as a tree of JSON values would take several times the memory.
char *graph_to_text(const Search *search, const json_t *document);
