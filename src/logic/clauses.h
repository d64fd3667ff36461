// Cuts a sentence that strings several clues together into one for each, since a small model drops
// or muddles some of a long sentence's clues.
#pragma once

#include "logic/declaration.h"
#include "logic/word_problem.h"

// The problem's sentences as they are translated under this declaration.
WordProblem clauses_cut(const char *text, const Declaration *declaration);
// No declaration gives more than this.
guint clauses_most(const char *text);
