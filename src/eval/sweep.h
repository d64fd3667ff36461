// --sweep KEY=A,B,C: a strategy at each of several values.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *key; // NULL when nothing is swept
    GStrv values;
} Sweep;

// `text` may be NULL.
bool sweep_parse(Sweep *sweep, const char *text, GError **error);
void sweep_clear(Sweep *sweep);

// Whether it is over budgets, and not over a strategy's key.
bool sweep_is_of_tokens(const Sweep *sweep);
// The spec with that value in place of any that it had.
char *sweep_spec(const Sweep *sweep, const char *spec, guint index);
// The positions of its values, the largest first.
guint *sweep_order(const Sweep *sweep);
