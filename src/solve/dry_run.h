// What a run would do, for people or as JSON.
#pragma once

#include "search/cost_estimate.h"

// `requests` are the first that it would send, and `cap` its cap on calls.
char *dry_run_report(const CostEstimate *estimate, const GPtrArray *requests, double cap,
                     bool as_json);
void dry_run_append_messages(GString *text, const Request *request);
