// A person at the terminal, who scores thoughts.
#pragma once

#include <stdio.h>

// Where they type, or NULL when there is no terminal. Standard input may be holding the problem.
FILE *person_terminal(void);

// A reckon_person whose payload is that terminal.
double person_score(const char *input, const char *thought, void *payload);
