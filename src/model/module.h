// Finds the libllama module. It is separate so that the core starts fast and builds without it.
#pragma once

#include "model/backend.h"

const LocalModule *module_load(GError **error);

// What `reckon --version` says of it. NULL when this build has none.
char *module_describe(void);
