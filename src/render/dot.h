#pragma once

#include "base/json.h"

// A stored run's graph for Graphviz.
char *dot_text(const json_t *run, GError **error);
