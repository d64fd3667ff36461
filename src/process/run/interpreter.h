// The Python that runs what a model writes: the python3 on PATH, which is looked for once.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Its full path, or NULL when there is none.
const char *python_interpreter(void);
bool python_can_run(GError **error);
