#pragma once

#include "base/json.h"

typedef char *RunRenderer(const json_t *run, GError **error);

// The way to draw a stored run that has that name, or NULL with an error.
RunRenderer *run_renderer_find(const char *name, GError **error);
