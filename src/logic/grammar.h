// The grammar, in GBNF, that holds an in-process model to the constraint language.
#pragma once

#include "logic/sentence_facts.h"

// It allows only what that sentence could mean. Unless it `may_be_skipped`, it has to say
// something.
char *translation_grammar(const Declaration *declaration, const SentenceFacts *sentence,
                          bool may_be_skipped);
