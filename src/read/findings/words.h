// The words by which a question is matched with a text.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The text as words in lower case with a space after each. A script that is written without spaces
// gives each pair of neighbouring characters as a word.
char *words_spell_out(const char *text, gsize length);

// Those words, in order.
GStrv words_list(const char *text);

// Such as "the" or "which". The list is English; in other languages a word's frequency has to do.
bool word_is_stop_word(const char *word);

// Whether a text might have it in figures: it has a digit, or is such as "third" or "march".
bool word_names_number(const char *word);

// The words that are not stop words, each once, in order.
GStrv words_with_content(const char *text);

// The share of `wanted` that are among `words`; 0 if nothing is wanted.
double words_share(char *const *wanted, char *const *words);
