// Finds where the sentences of a document end, in any script.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The length in bytes of the first sentence, with the space after it. A blank line ends one too.
gsize sentences_first_length(const char *text);

typedef enum {
    ABBREVIATION_NONE,
    ABBREVIATION_POSSIBLE, // a short word with a capital: a name, or a title that is not listed
    ABBREVIATION_KNOWN,    // a title, an initial or a listed abbreviation
} Abbreviation;

// What the text before `end` ends with, apart from white space.
Abbreviation abbreviation_before(const char *text, gsize end);
