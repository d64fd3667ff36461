// Text with mathematics in it, as tokens. What only changes the look leaves none: delimiters,
// emphasis, spacing, \left and \text.
#pragma once

#include "read/math/notation.h"
#include "read/math/numeral.h"

typedef enum {
    TOKEN_END,
    TOKEN_NUMERAL,
    TOKEN_LETTER,
    TOKEN_SYMBOL,
    TOKEN_FUNCTION,
    TOKEN_UNKNOWN, // a command, or a date
    TOKEN_WORD,
    TOKEN_PAUSE, // punctuation of the prose
    TOKEN_STOP,  // the end of a sentence or a line
} TokenKind;

typedef struct {
    TokenKind kind;
    gunichar symbol;  // a symbol, letter or Function; of a word, the power that it has, as in cm²
    const char *text; // of a numeral, plain; of a word, in lower case; else empty
    guint start, end; // in the source, with the commands that wrap it
    bool is_spaced;   // from the token before
    bool is_in_math;  // between delimiters
    bool is_bold, is_money;
    bool is_aside; // in a parenthesis of the prose
} Token;

typedef struct {
    char *source;
    GArray *all; // Token, with TOKEN_END before the first and after the last
    GStringChunk *texts;
} Tokens;

// With COMMA_SEPARATES, all of the text is taken to stand between delimiters.
Tokens tokens_read(const char *text, CommaUse commas);
void tokens_clear(Tokens *tokens);

// The tokens from `first` up to, and not with, `end`.
typedef struct {
    const Tokens *tokens;
    const Token *first, *end;
} Phrase;

Phrase tokens_whole(const Tokens *tokens);

// Whether it is one of these symbols, or one of these words, which have spaces between them.
bool token_is(const Token *token, const char *symbols);
bool token_is_word(const Token *token, const char *words);

// 1 for a bracket that opens, -1 for one that closes, else 0.
int token_nesting(const Token *token);
bool token_ends_operand(const Token *token);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tokens, tokens_clear)
