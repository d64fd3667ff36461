// Counts tokens: by a model's tokenizer where there is one, and else by a rule of thumb.
#pragma once

#include <glib.h>

typedef struct {
    guint (*count)(const void *self, const char *text); // NULL for the rule of thumb
    const void *self;
} Tokenizer;

guint tokens_count(const Tokenizer *tokenizer, const char *text, gsize length);

// It errs on the high side for most models.
guint tokens_estimate(const char *text, gsize length);
