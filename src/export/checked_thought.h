// A thought of a stored run, with what is surely known of it.
#pragma once

#include "base/json.h"

typedef enum { TRUTH_UNKNOWN, TRUTH_WRONG, TRUTH_RIGHT } Truth;

typedef struct {
    guint parent; // the first one, which has a smaller id; 0 for the input itself
    guint twin;   // the earlier thought that it was merged into; else 0
    guint depth;  // by first parents
    const char *text;
    const char *answer;     // to the whole input; else NULL
    const json_t *exchange; // that it was read from; may be NULL
    const char *reply;      // the sample of that exchange; NULL without one
    const json_t *calls;    // the tools that its reply calls, in OpenAI's form; or NULL
    bool is_step;           // and no answer
    bool has_state;         // the rules wrote its text
    bool is_on_tree;        // it and all above it are steps of a tree search
    bool is_rejected;       // by the rules or the check
    bool is_dead;           // the rules know that no solution follows
    bool is_open;           // the rules know that one may, by a move that was not tried
    Truth truth;            // of an answer
} CheckedThought;
