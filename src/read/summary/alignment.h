// Puts the passages of several documents in one order, in which those that say the same thing
// stand together.
#pragma once

#include "read/summary/terms.h"

typedef struct {
    Range range;
    guint document;
    guint cluster; // set by align_passages: equal for those that say much the same
} AlignedPassage;

// Reorders the GArray of AlignedPassage, which comes in the order of the text. It drops those that
// an earlier document has word for word.
void align_passages(GArray *passages, const char *text, const TextLanguage *language);
