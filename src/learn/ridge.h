// Ridge regression, by liblinear. That is loaded on first use, since it brings BLAS and the C++
// library with it, which no other command needs.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Ridge Ridge;

// Fails when this machine lacks liblinear. It must succeed before any other function is called.
bool ridge_load(GError **error);

Ridge *ridge_new(guint width);
void ridge_free(Ridge *ridge);

// `features` has `width` values.
void ridge_add(Ridge *ridge, const double *features, double target);

// The weights, as doubles, that minimise the squared errors plus `penalty` times their own squares.
GArray *ridge_solve(const Ridge *ridge, double penalty);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ridge, ridge_free)
