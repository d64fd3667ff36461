// One sentence in the constraint language: a claim or a question on each line, or "skip".
// docs/word-problems.md lists the forms. The language reads as plain English, so that a small model
// can write it and a person can check it.
#pragma once

#include "logic/variables.h"

// What is shown for a sentence that says nothing. A model writes SKIP for that, as it would take
// "nothing" for the gist of any sentence with a "not".
#define SAYS_NOTHING "no constraint"

typedef enum {
    ASKS_NAMES,       // which of a list fit; an output of 0 or 1 for each of its names
    ASKS_NUMBER,      // one output
    ASKS_WHETHER,     // one output, of 0 or 1
    ASKS_ARRANGEMENT, // all of it; an output of 0 or 1 for each name of each list, and each item
    ASKS_SURE_OPTION, // the option that holds in every solution; these three have no outputs
    ASKS_POSSIBLE_OPTION,
    ASKS_IMPOSSIBLE_OPTION,
} QueryKind;

typedef struct {
    QueryKind kind;
    const NameList *list; // for ASKS_NAMES
    GPtrArray *outputs;   // integer Terms, whose values decide the answer
} PuzzleQuestion;

typedef struct {
    char *text;        // its lines
    Term constraint;   // all of its claims; NULL where it has none
    GArray *questions; // PuzzleQuestion
} Translation;

// The error names the line that is not in the language.
Translation *translation_read(const Variables *variables, const char *reply, GError **error);
void translation_free(Translation *translation);

// Whether the two claim and ask the same, in whatever words.
bool translations_agree(Smt *smt, const Translation *first, const Translation *second);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Translation, translation_free)
