#pragma once

#include <glib.h>
#include <stdbool.h>

// Fails, with the format's name and a command that converts it, for a file that is known not to be
// text.
bool file_format_check(const GString *bytes, const char *path, GError **error);
