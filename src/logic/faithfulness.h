// Checks by code that what a model wrote stays with the text. A search over translations finds one
// that leaves a single answer all too easily if it may use those that drop or invent things. Each
// check fails with the reason.
#pragma once

#include "logic/translation.h"
#include "logic/word_problem.h"

// Its names are the text's own, and it leaves out no list that the text gives.
bool declaration_is_faithful(const Declaration *declaration, const WordProblem *problem,
                             GError **error);

// It speaks of the sentence's names and no others, and does not take truth for lies.
bool translation_is_faithful(const Translation *translation, const Declaration *declaration,
                             const WordProblem *problem, guint sentence, GError **error);
