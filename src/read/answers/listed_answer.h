// Answers that must be one of a task's own choices, such as the categories of a ticket.
#pragma once

#include "read/answers/answer_span.h"

// What two spellings of a choice have in common: "Card arrival." and "card_arrival" are the same.
char *listed_answer_key(const char *text);

// The choice that all of the text spells, as a new string; or NULL. `choices` ends with NULL.
char *listed_answer_find(char *const *choices, const char *text);

// The choice that a reply settles on, or NULL. `text` is the reply, and `span` is its span.
char *listed_answer_read(char *const *choices, const Span *span, const char *text);
