#pragma once

#include "read/math/lexer.h"

// Reads the letters at the lexer's place as a word, a name of mathematics, or variables.
void lex_letters(Lexer *lexer);
