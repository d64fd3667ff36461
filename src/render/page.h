#pragma once

#include "base/json.h"

// One HTML file that needs no other: the page of that name in web/, with `data` for its script.
char *page_render(const char *name, const json_t *data);
