#pragma once

#include <glib.h>

// Those that this process may run on, which taskset or a scheduler can make fewer than all.
guint processor_count(void);
