// The spellings of mathematics, in LaTeX, Unicode and words, and what each stands for.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A symbol is its usual character. These stand for the ones that have none.
enum {
    SET_OPEN = U'⦃',
    SET_CLOSE = U'⦄',
    MATRIX_OPEN = U'⟦',
    MATRIX_CLOSE = U'⟧',
    ROW_END = U'↵',
    OVER = U'⌿',
    AND_A_HALF = U'½',
};

typedef enum {
    NOTATION_NONE,
    NOTATION_SYMBOL,
    NOTATION_LETTER,
    NOTATION_FUNCTION,
    NOTATION_SPACE,
    NOTATION_CURRENCY,
    NOTATION_HIDDEN, // its argument is not shown
    NOTATION_LAYOUT, // it changes only the look, of its argument if it has one
    NOTATION_TEXT,   // its argument is words
} NotationKind;

typedef struct {
    NotationKind kind;
    gunichar symbol; // or a Function
} Notation;

// `name` is without its backslash.
Notation notation_of_command(const char *name);
Notation notation_of_character(gunichar character);

// The Function of that name, or -1.
int notation_function(const char *name);

// Digits of any script become ASCII, as do full-width forms; raised and lowered characters and
// one-character fractions become LaTeX.
char *notation_normalise(const char *text);
