// A stored run's thoughts as a tree, by first parents.
#pragma once

#include "base/json.h"

#include <stdbool.h>

typedef struct {
    const json_t *thought;
    guint depth;
    bool wins;    // it is on the path to the answer
    bool is_last; // of its siblings
} TreeRow;

// A TreeRow for each thought, parents before their children and siblings in order.
GArray *stored_graph_rows(const json_t *run);

// By id, whether the thought is the answer's or has a path to it.
bool *stored_graph_ancestors(const json_t *run);

// The text at `key`, or "" when there is none.
const char *stored_text(const json_t *object, const char *key);
