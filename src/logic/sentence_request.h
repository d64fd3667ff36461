// The requests that have a model write the constraint language.
#pragma once

#include "logic/declaration.h"
#include "logic/word_problem.h"
#include "search/search.h"

// Which samples to draw. The first of all is the likeliest reply, and the others are sampled.
typedef struct {
    bool is_first;
    guint samples;
} TranslationDraw;

Ask *ask_for_declaration(Search *search, const char *story, TranslationDraw draw);
// NULL for a sentence that has none of the names, or only brings them in.
Ask *ask_for_translation(Search *search, const WordProblem *problem, const Declaration *declaration,
                         guint sentence, TranslationDraw draw);
