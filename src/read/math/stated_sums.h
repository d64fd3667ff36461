// The sums that a chain of working writes out, such as "12 × 4 + 2 = 50".
#pragma once

#include <glib.h>

typedef struct {
    guint right, wrong;
} StatedSums;

// Works each one out again. A sum with brackets or unknowns in it is passed over.
StatedSums stated_sums_check(const char *text);
