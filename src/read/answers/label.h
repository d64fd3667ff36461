// Labels as data sets hold them. A label is read once, into the answers that are right, and any
// number of answers are then compared with those.
#pragma once

#include "read/answers/answer.h"

// What its place in the data tells of a label, and its text does not.
typedef enum {
    LABEL_WRITTEN,
    LABEL_TYPED,         // a JSON number, list or object, and no string
    LABEL_DECIMAL_COMMA, // in a table with semicolons
    LABEL_INDEX,         // in a column whose numbers can only be indexes of options
    LABEL_OPTION_TEXT,   // in one whose numbers can only be their texts
} LabelForm;

typedef struct RightAnswers RightAnswers;

typedef struct {
    char *text; // NULL for none
    LabelForm form;
    RightAnswers *right; // once it is read; NULL where something else grades the answers
} Label;

// Fails when no answer could be compared with it. The reader must outlive the result.
RightAnswers *label_read(const AnswerReader *reader, const Label *label, GError **error);

// `reply` is the text that the answer was read from, or NULL. It still has the answer's unit.
bool right_answers_allow(const RightAnswers *right, const char *answer, const char *reply);
void right_answers_free(RightAnswers *right);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RightAnswers, right_answers_free)

// Whether the label names an option when it is taken in that form, LABEL_INDEX or
// LABEL_OPTION_TEXT.
bool label_can_be(const AnswerReader *reader, const char *text, LabelForm form);
