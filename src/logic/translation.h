// One sentence in the constraint language: a claim or a question on each line, or "skip".
// The language reads as plain English, so that a small model can write it and a person can check
// it. A name also stands for whoever has it, as "cat" does for the cat's owner. These are the
// forms:
//
//   a match      Ann is Monday; Ann is not cat, dog or fish; Ann is only Monday or Friday
//   a group      Ann is same as Bob; Ann is different from Bob; Ann and Bob are not together;
//                Ann has exactly 2 days
//   a place      Ann is second from the left; Ann is last; Ann is second-oldest; Ann is at an end;
//                Ann is in the middle; Ann is in the morning; Ann is in place 2 or 4; Ann is odd
//   an order     Ann is before Bob; Ann is immediately left of Bob; Ann is 2 days after Bob
//   a distance   Ann is next to Bob; Ann is 2 seats from Bob; exactly 1 between Ann and Bob;
//                Ann is between Bob and Cy; Ann is opposite Bob
//   subjects     Ann or Bob is first; neither Ann nor Bob is first; at least 2 are lying;
//                exactly 1 of Ann and Bob is lying; each of people is not next to itself
//   logic        CLAIM and CLAIM; CLAIM or CLAIM; if CLAIM then CLAIM; CLAIM exactly when CLAIM;
//                exactly 1 of (CLAIM; CLAIM)
//   speech       Ann says Bob is lying
//   arithmetic   age + 4 = 2 * (son + 4); age % 3 != 1. Division is exact, and by a constant
//   a question   which of people is first? what place is Ann? how many are lying? is it true that
//                CLAIM? what is age - son? what is the whole arrangement? which option must be
//                true?
//
// At a round table everyone faces the middle, so left is clockwise, and "between" means next to
// both.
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
