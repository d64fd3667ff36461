// Reads the words and names of one line of the constraint language. Letter case and spacing do not
// matter. A function that finds nothing leaves the reader where it was.
#pragma once

#include "logic/variables.h"

typedef struct {
    const char *at; // the rest of the line
    const Variables *variables;
    const Name *partner; // whom "each other" stands for, in a claim about two; else NULL
} PhraseReader;

extern const char *const ordinal_words[]; // from "first", then NULL

// The longest of some phrases, which have a | between them.
bool phrase_read(PhraseReader *reader, const char *phrases);
// A phrase that comes from the declaration, and may hold any character.
bool phrase_read_exactly(PhraseReader *reader, const char *phrase);
// Whether one of the phrases comes next.
bool phrase_is_next(PhraseReader reader, const char *phrases);
bool phrase_is_at_end(PhraseReader reader);

// The longest declared name of a number, or else of anything but a number.
bool phrase_read_name(PhraseReader *reader, bool of_number, Name *name);
const NameList *phrase_read_label(PhraseReader *reader);
// Any one word.
bool phrase_read_word(PhraseReader *reader);
// A small whole number, in digits or as a word.
bool phrase_read_count(PhraseReader *reader, int *count);
// "second" or "2nd" gives 1.
bool phrase_read_ordinal(PhraseReader *reader, int *index);
