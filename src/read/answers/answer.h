// Reads the answer of a reply, in four stages:
//
//   1. take out the reasoning                  reply/cleanup.h
//   2. find the span that holds the answer     answer_span.h
//   3. parse all of the span as its type       quantity.h, and the *_answer.h of the other types
//   4. compare by value                        answer_key here, and label.h
//
// Each stage takes time in proportion to the reply's length.
#pragma once

#include "read/answers/choice_answer.h"
#include "read/schemas/schema.h"
#include "rules/rules.h"

typedef enum {
    ANSWER_TEXT,
    ANSWER_NUMBER,
    ANSWER_MATH,
    ANSWER_CHOICE,
    ANSWER_CODE,
    ANSWER_JSON,
    ANSWER_LIST,
    ANSWER_DOCUMENT,
    ANSWER_RAW,
    ANSWER_REGEX,
} AnswerType;

extern const char *const answer_type_names[]; // by AnswerType, then NULL

typedef struct {
    AnswerType type;
    GRegex *regex;                // for ANSWER_REGEX
    const Rules *rules;           // they read the answer, if they know how
    const ChoiceOptions *options; // of one problem, for ANSWER_CHOICE; may be NULL
    bool keeps_fences;            // of a text that marks no answer
    const Schema *schema;         // that ANSWER_JSON is to fit; may be NULL
    GStrv choices;                // that an ANSWER_TEXT must be one of, owned by the task; or NULL
} AnswerReader;

// The answer in its standard spelling, or NULL when the reply has none.
char *answer_read(const AnswerReader *reader, const char *reply);

// Equal for answers that say the same. `answer` came from answer_read.
char *answer_key(const AnswerReader *reader, const char *answer);

// Stands for the unit that the reply gave a `math` answer, which its key leaves out; or NULL.
char *answer_unit(const AnswerReader *reader, const char *answer, const char *reply);

bool answer_is_read_by_rules(const AnswerReader *reader);
const ChoiceOptions *answer_options(const AnswerReader *reader);

// The same for replies that make the same tool calls, are the same JSON or mark the same answer.
// NULL for a reply that does none of those.
char *raw_answer_key(const char *answer);
