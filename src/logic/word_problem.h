// A problem in words, cut into the sentences that are translated one at a time.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *story;          // the text without its options
    GPtrArray *sentences; // of the story, and then the options, each without its list mark
    guint first_option;   // among those; their count where there are no options
} WordProblem;

// Lettered lines at the end of the text are its options. With `keeps_speech`, what someone says
// stays together, even where it is several sentences.
WordProblem word_problem_read(const char *text, bool keeps_speech);
void word_problem_clear(WordProblem *problem);

typedef enum {
    SENTENCE_STATES,
    SENTENCE_MAY_ASK, // it has a question mark, and so has another
    SENTENCE_ASKS,    // only it has one; or it is the last, and there is no such mark or option
} SentenceRole;

SentenceRole word_problem_role(const WordProblem *problem, guint sentence);
bool word_problem_has_options(const WordProblem *problem);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WordProblem, word_problem_clear)
