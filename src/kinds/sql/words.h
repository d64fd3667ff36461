// The words by which a question is matched with names and values.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The runs of letters and digits, in lower case and without accents. The text may be invalid UTF-8.
GStrv words_of_text(const char *text);
// The same, with "unitPrice" taken as two words.
GStrv words_of_name(const char *name);

// Cuts off the ending of an English plural or participle, in place, and returns the word.
char *word_stem(char *word);
// Whether they are the same but for such an ending, or one slip of the finger in a long word.
bool words_resemble(const char *first, const char *second);
// Such as "the" or "which", which says nothing of what a question is about.
bool word_is_filler(const char *word);
