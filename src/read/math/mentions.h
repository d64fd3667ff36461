// The stretches of mathematics in prose, and which of them a sentence gives as its answer.
#pragma once

#include "read/math/tokens.h"

// After a mark, the first sentence with any mathematics holds the answer; without one, the last.
// The phrase is never part of a longer expression, and it is empty when there is none.
Phrase mention_of_answer(const Tokens *tokens, bool is_marked);

// Whether a verb such as "is" or "costs" leads up to this token.
bool mention_follows_verb(const Token *first);
