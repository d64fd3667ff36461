// How a search ended, as the JSON document that users read.
#pragma once

#include "base/json.h"
#include "strategy/search.h"

typedef struct {
    const char *id;
    const char *model;
    Usage usage;
    double seconds;
} RunFacts;

extern const char *const status_names[]; // by reckon_status, then NULL
extern const char *const stop_names[];   // by reckon_stop, then NULL

json_t *outcome_to_json(const Search *search, const RunFacts *facts);

// Why the search counts as failed, or NULL.
const GError *outcome_error(const Search *search);

// Adds "graph" and "exchanges" to `document`.
void graph_add_to_json(const Graph *graph, json_t *document);
