// Finds the answer in a reply, by the type that the task declares.
#pragma once

#include "rules/rules.h"

typedef enum {
    ANSWER_TEXT,
    ANSWER_NUMBER,
    ANSWER_CHOICE,
    ANSWER_CODE,
    ANSWER_JSON,
    ANSWER_LIST,
    ANSWER_DOCUMENT,
    ANSWER_REGEX,
} AnswerType;

extern const char *const answer_type_names[]; // by AnswerType, then NULL

typedef struct {
    AnswerType type;
    GRegex *regex;      // for ANSWER_REGEX
    const Rules *rules; // they read the answer, if they know how
} AnswerReader;

// The answer in its standard spelling, or NULL when the reply has none.
char *answer_read(const AnswerReader *reader, const char *reply);

// Equal for answers that say the same. `answer` came from answer_read.
char *answer_key(const AnswerReader *reader, const char *answer);
