// What a refusal of a prompt as too long says about sizes.
#pragma once

#include <glib.h>

typedef struct {
    guint context, prompt; // in the service's tokens; 0 where it does not say
} Overflow;

Overflow overflow_read(const char *message);
