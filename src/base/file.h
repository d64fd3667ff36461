#pragma once

#include <glib.h>

// Reads a whole file or pipe, and refuses one of more than `limit` bytes without reading the rest.
GString *file_read(const char *path, gsize limit, GError **error);
