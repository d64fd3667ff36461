// The words of a text that carry its meaning, in a form that is equal for "plan" and "Planned".
#pragma once

#include "read/documents/tables.h"
#include "read/summary/languages.h"

typedef enum {
    TERM_WORD,
    TERM_NAME,   // has a capital letter inside a sentence
    TERM_NUMBER, // in digits. One in words is a TERM_WORD with the same id
} TermKind;

typedef struct {
    guint id; // a hash of its stem
    TermKind kind;
    Range place;
} Term;

// A GArray of Term for that range of the text, without the language's stop words.
GArray *terms_within(const char *text, Range range, const TextLanguage *language);
// The same for a whole text, with each id once.
GArray *distinct_terms(const char *text, const TextLanguage *language);

// The set of their ids, as pointers.
GHashTable *term_set(const GArray *terms);
// How many of the terms are in such a set.
guint terms_among(const GArray *terms, GHashTable *set);

// As a person counts them. In a script with no spaces, two characters make a word.
guint count_words(const char *text);
