// What code can tell of a sentence before the model translates it. The cues are English words; a
// sentence in another language has none, and is only held less tightly.
#pragma once

#include "logic/declaration.h"
#include "logic/word_problem.h"

typedef struct {
    const char *text;
    SentenceRole role;
    bool has_options;      // the problem has
    GArray *names;         // Name: those that it mentions, or all of them for a question
    guint further_clauses; // after its first, at most
    bool is_introduction;  // it only brings names in, or has none that it could speak of
    bool may_say_nothing;  // as "Ann can do any day" does
    bool is_conditional;   // it starts with "if"
    // These three are set only where it has one clause, so that they are true of all of it.
    bool is_negative;
    bool is_immediate; // "right after", "the day before"
    bool has_distance; // "two seats from"
} SentenceFacts;

SentenceFacts sentence_facts(const Declaration *declaration, const WordProblem *problem,
                             guint sentence);
void sentence_facts_clear(SentenceFacts *facts);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SentenceFacts, sentence_facts_clear)
