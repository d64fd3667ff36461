// Which of a declaration's names a sentence speaks of. A small model that is shown only those, and
// held to them, cannot add facts of its own about the others.
#pragma once

#include "logic/declaration.h"

// A GArray of Name, in the order in which the sentence mentions them. A word counts if it has
// the same stem, as "drummer" has with "drums". `before` is the previous sentence or NULL; its
// names are added where this one has a word such as "she".
GArray *mentions_find(const Declaration *declaration, const char *sentence, const char *before);
// Whether the sentence is the first of these to mention all the names of some list. It then only
// brings them in, and a model that is asked to translate it would pair them off in their order.
bool mentions_introduce(const Declaration *declaration, char *const *sentences, guint index);

bool mentions_hold(const GArray *names, Name name);
// Whether the text has every word of the name, or one with its stem.
bool mentions_all_words(const char *text, const char *name);

// Every name but those that need no mention.
GArray *mentions_of_all(const Declaration *declaration);

// Whether a sentence can be about the list's names without a mention, as "it was Bob" is about
// being guilty.
bool list_needs_no_mention(const NameList *list);
