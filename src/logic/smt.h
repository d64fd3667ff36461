// The little of the Z3 solver that word problems need: Boolean and integer terms, and whether some
// of them can hold together. The library is loaded on first use, so Reckon runs without it.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Smt Smt;       // one thread uses it at a time
typedef struct SmtTerm *Term; // lives as long as its Smt

typedef enum { SMT_UNSATISFIABLE = -1, SMT_TOO_HARD, SMT_SATISFIABLE } SmtVerdict;

// Fails, naming the package, where Z3 cannot be loaded.
bool smt_load(GError **error);
// Only once smt_load has succeeded.
Smt *smt_new(void);
void smt_free(Smt *smt);

Term smt_boolean_variable(Smt *smt);
Term smt_truth(Smt *smt, bool is_true);
Term smt_not(Smt *smt, Term term);
Term smt_and(Smt *smt, Term first, Term second);
Term smt_or(Smt *smt, Term first, Term second);
// Whether at least `least` and at most `most` of the terms hold.
Term smt_count_between(Smt *smt, const Term *terms, guint count, guint least, guint most);

Term smt_integer_variable(Smt *smt);
Term smt_integer(Smt *smt, gint64 value);
// 1 where the condition holds, and 0 elsewhere.
Term smt_one_if(Smt *smt, Term condition);
// `sign` is one of + - * %.
Term smt_arithmetic(Smt *smt, Term first, char sign, Term second);
Term smt_less(Smt *smt, Term first, Term second);
// Of two Booleans or two integers.
Term smt_equal(Smt *smt, Term first, Term second);

// The term holds in every later check.
void smt_require(Smt *smt, Term term);
// Whether the term can hold too. The limit on a check counts work, so the verdict is the same on
// every machine; only with integer variables is there a limit on time too. After a few checks that
// were too hard, all are.
SmtVerdict smt_check(Smt *smt, Term term);
// The value of an integer term in the solution that the last satisfiable check found. False if it
// does not fit.
bool smt_value(Smt *smt, Term term, gint64 *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Smt, smt_free)
