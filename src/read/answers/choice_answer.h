// Multiple-choice questions: their options, from the forms in which data sets hold them, and
// answers of the type `choice`: "B", or "A, C" for several.
#pragma once

#include "base/json.h"
#include "read/answers/answer_span.h"

enum { MOST_OPTIONS = 26 };

typedef struct {
    guint count; // 0 when none are known
    char *texts[MOST_OPTIONS];
    char *keys[MOST_OPTIONS]; // the data's own name for each, or NULL
} ChoiceOptions;

// From a list, a mapping, or lists of texts and of their labels; as JSON, or a list as Python
// writes it. False, with `options` empty, when the field holds no such thing.
bool choice_options_read(ChoiceOptions *options, const char *field);
// From the end of a question: the last run of marks such as (A), (B) or "A." at the start of a
// line. Returns the offset of the first, or -1. A lettered list with a question after it is of
// clues.
gssize choice_options_in_text(ChoiceOptions *options, const char *text);
void choice_options_add(ChoiceOptions *options, const char *key, const char *text);
void choice_options_clear(ChoiceOptions *options);

// "A. ...", one a line.
char *choice_options_lettered(const ChoiceOptions *options);

// The index of the only option with this text, or -1.
int choice_options_find(const ChoiceOptions *options, const char *text);

// NULL when there is none.
char *choice_answer_read(const Span *span, const ChoiceOptions *options);

// Only when the text is letters and nothing else: "b", "(B)", "A and C" or "AC".
char *choice_letters(const char *text, const ChoiceOptions *options);

// Each bit is a letter, from A.
char *choice_spell(guint32 letters);
