// The grammar, in GBNF, that holds an in-process model to the form of a declaration.
#pragma once

// It allows the kinds of puzzle that the story could be.
char *declaration_grammar(const char *story);
