// Graphs of operations, as the folders above see them. operation.h is the view from inside.
#pragma once

#include "search/cost_estimate.h"
#include "task/operation_graph.h"

// For a TaskRegistry.
bool graph_parse(OperationGraph *graph, const Yaml *list, const Task *task, GError **error);

// For a strategy's descriptor.
extern const Param graph_key, split_key, size_key, sift_key, top_key;
void graph_search(Search *search);
void graph_estimate(CostEstimate *estimate);
bool graph_needs_person(const Spec *spec);
bool graph_outgrows_context(const Spec *spec);
// The name of the task's first graph whose answer may be longer than the context; or NULL.
const char *graph_for_any_length(const Task *task);
bool graph_sifts(const Spec *spec); // the spec's graph has a `sift`, and sifting is on
