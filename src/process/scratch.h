// A confined command's own folder.
#pragma once

#include <glib.h>
#include <stdbool.h>

// It holds a link to each entry of `lent`, unless that is NULL, so that relative paths still lead
// there.
char *scratch_new(const char *lent, GError **error);

// Whether it holds more than the limits allow.
bool scratch_is_overfull(const char *path);

// Follows no link.
void scratch_remove(const char *path);
