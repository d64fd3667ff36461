#pragma once

#include "base/json.h"

// A stored tree search as YAML for a task file: one entry of `traces`, which `aot` shows the model.
char *worked_example(const json_t *run, GError **error);
