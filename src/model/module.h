// Finds the libllama module. It is separate so that the core starts fast and builds without it.
#pragma once

#include "model/backend.h"

OpenLocalBackend *module_load(GError **error);

// NULL when this build has none.
char *module_path(void);
