// Tells the commonest languages apart, by their script or by their most frequent words.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;       // in English
    const char *own_names;  // what requests call it, in lower case, with spaces between
    const char *stop_words; // in lower case, with spaces between; empty if its script tells it
    bool capitalises_nouns; // so that a capital letter marks no name
} TextLanguage;

// By its English name or one of its own, in any letter case. NULL if there is none such.
const TextLanguage *language_named(const char *name);

// That of the text's first `length` bytes, or NULL if it is none of those known.
const TextLanguage *language_of(const char *text, gsize length);

// `word` is in lower case. With NULL for the language, English is taken.
bool is_stop_word(const TextLanguage *language, const char *word);
guint count_stop_words(const TextLanguage *language, const char *text);

// The value of one word in lower case, such as "three", "forty" or "drei"; else 0.
guint number_word_value(const char *word);
