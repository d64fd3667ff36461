// The part of the constraint language that is about integers, such as `age + 4 = 2 * (son + 4)`.
// Both functions return NULL, and leave the reader anywhere, if no such thing comes next.
#pragma once

#include "logic/phrase_reader.h"

// A comparison, or that an expression is even or odd, as a Boolean term.
Term arithmetic_read_comparison(PhraseReader *reader);
// An expression with no division, as an integer term.
Term arithmetic_read_integer(PhraseReader *reader);
