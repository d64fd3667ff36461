// Numerals as people write them: grouped, with a decimal point or comma, repeating or scientific.
#pragma once

#include <glib.h>
#include <gmp.h>
#include <stdbool.h>

// What a comma between digits is, where the digits alone do not tell, as in 2,5.
typedef enum {
    COMMA_UNCLEAR,
    COMMA_DECIMAL,   // the text is in a language that writes it so
    COMMA_SEPARATES, // LaTeX, where a decimal comma has braces
    COMMA_BRACKETED, // there, not even 1,250 is one number
} CommaUse;

// Reads the numeral at `text` into `plain`, as "1250.5", "0.1(6)" or "3e-2", and returns its
// length. `plain` is empty when the numeral is ambiguous.
size_t numeral_scan(const char *text, CommaUse commas, GString *plain);

// False when it is past the limit of size.
bool numeral_value(const char *plain, mpq_t value);

// One spelling for each value: "1250", "0.75" or "1/3". Only a fraction that was written as a
// decimal gets more than a few places.
char *numeral_spell(const mpq_t value, bool was_decimal);
