// A declaration as the solver's variables, and the relations between its names as terms.
//
// There is one Boolean for each name and item, which says that the item has the name. Any name can
// then stand for its item, as "the cat" does for the cat's owner. A name that several items share
// stands for any one of them.
#pragma once

#include "logic/declaration.h"
#include "logic/smt.h"

typedef struct {
    Smt *smt;
    const Declaration *declaration;
    Term has[MOST_LISTS + 1][MOST_NAMES][MOST_NAMES]; // by list, name and item
    Term numbers[MOST_LISTS][MOST_NAMES];             // of the lists of numbers, by list and name
} Variables;

// Requires of them what the declaration says, such as that no two items have one place.
Variables *variables_new(const Declaration *declaration);
void variables_free(Variables *variables);

// A Boolean for each item.
const Term *variables_holders(const Variables *variables, Name name);
Term variables_number(const Variables *variables, Name name);

// Some item has both names.
Term variables_match(const Variables *variables, Name first, Name second);
// The items of the two names have the same name in `groups`.
Term variables_together(const Variables *variables, const NameList *groups, Name first,
                        Name second);
// The name is at that place of the declaration's order, counted from 0. False for a place that is
// not there.
Term variables_at(const Variables *variables, Name name, int place);

// How much later in the order one name is than another. Negative numbers mean earlier. In a circle
// the count goes round.
typedef struct {
    int least, most;
    bool is_by_value; // it counts in the values of the places, such as minutes, and not in places
} Offset;
Term variables_offset(const Variables *variables, Name first, Name second, Offset offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variables, variables_free)
