// Text with {{variables}}. What is substituted is never expanded again.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The value of a variable, or NULL for none.
typedef const char *TemplateLookup(const char *name, const void *payload);

// Fails on the first variable that is not in `valid`, and sets `*line` to its line, from 0.
bool template_check(const char *template, const char *const *valid, int *line, GError **error);

bool template_uses(const char *template, const char *variable);
char *template_render(const char *template, TemplateLookup *lookup, const void *payload);
