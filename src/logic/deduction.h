// What follows from one translation of each sentence of a problem.
#pragma once

#include "logic/translation.h"
#include "logic/word_problem.h"

typedef enum {
    DEDUCED_ONE_ANSWER,
    DEDUCED_SEVERAL_ANSWERS,
    DEDUCED_CLASH,       // the sentences cannot all hold
    DEDUCED_NO_FIT,      // they can, but no name or option answers the question
    DEDUCED_NO_QUESTION, // no sentence was translated as one
    DEDUCED_TOO_HARD,    // for the solver's limit
} DeductionKind;

typedef struct {
    DeductionKind kind;
    GPtrArray *answers; // texts: the one, or the first few of several in alphabetical order
    bool has_more;      // there are further answers than those
} Deduction;

// `translations` has one for each of the problem's sentences, or NULL where there is none.
Deduction deduce(const Variables *variables, const WordProblem *problem,
                 const Translation *const *translations);
void deduction_clear(Deduction *deduction);

// Of translations that cannot all hold, the indexes of some that cannot, none of which can be
// left out. A GArray of guint.
GArray *deduce_clash(const Variables *variables, const WordProblem *problem,
                     const Translation *const *translations);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Deduction, deduction_clear)
