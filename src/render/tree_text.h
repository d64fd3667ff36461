#pragma once

#include "base/json.h"

// A stored run as an indented tree, a line a thought, with the winning path starred.
char *tree_text(const json_t *run, GError **error);
