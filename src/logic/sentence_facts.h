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
    bool has_distance; // "two seats after"
    // These say what no part of it can mean.
    bool relates_nothing; // it puts no name before, after or beside another
    bool is_never_exact;  // it has "before" or the like, and nothing that says by how much
    // These are about a question.
    bool asks_how_many;
    const NameList *asks_for; // the list that it wants a name from, as in "which day"; or NULL
    bool asks_which;          // it has "who", "where" or the like, so its answer is not yes or no
    bool asks_of_one;         // likewise, and nothing in it asks for the whole arrangement
    bool asks_of_honesty;     // it asks who lies or tells the truth, and not who did the deed
} SentenceFacts;

SentenceFacts sentence_facts(const Declaration *declaration, const WordProblem *problem,
                             guint sentence);
void sentence_facts_clear(SentenceFacts *facts);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SentenceFacts, sentence_facts_clear)
