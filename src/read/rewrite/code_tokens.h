// Splits code into tokens, by the rules that most languages share. Comments are left out.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { CODE_NAME, CODE_KEYWORD, CODE_NUMBER, CODE_STRING, CODE_SIGN } CodeTokenKind;

typedef struct {
    CodeTokenKind kind;
    char *text;
    gsize from, to; // bytes of the code
} CodeToken;

// Whether comments in that file start with `#`, and not with `//`.
bool code_has_hash_comments(const char *file_name);

// A GArray of CodeToken. `code` is valid UTF-8.
GArray *code_tokens(const char *file_name, const char *code);
// Past either end, an empty sign.
const CodeToken *code_token_at(const GArray *tokens, guint index);
bool code_tokens_have(const GArray *tokens, const char *text);
// 1 for an opening bracket, -1 for a closing one, and else 0.
int code_token_nesting(const CodeToken *token);
