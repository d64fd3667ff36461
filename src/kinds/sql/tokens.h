// A query's text as tokens.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SQL_END,     // stands before the first token and after the last
    SQL_WORD,    // a keyword, or a name that is bare or in brackets or backticks
    SQL_QUOTED,  // in double quotes
    SQL_LITERAL, // a number, or a string in single quotes
    SQL_SIGN,
} SqlTokenKind;

typedef struct SqlToken SqlToken;
struct SqlToken {
    SqlTokenKind kind;
    const char *start, *end; // in the query
    const SqlToken *opener;  // the parenthesis that it is inside, or NULL
};

// Of the first statement, without its comments. The first and the last are SQL_END; g_free them.
SqlToken *sql_tokens(const char *query);

// Whether it is one of `words`, which are in lower case with single spaces between them.
bool sql_token_is(const SqlToken *token, const char *words);

// The first token from this one on that is one of `words` and inside no further parentheses. Else
// NULL.
const SqlToken *sql_token_find(const SqlToken *from, const char *words);

// The name that it stands for, without any quotes. NULL for a literal or a sign.
char *sql_token_name(const SqlToken *token);
