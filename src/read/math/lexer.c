#include "read/math/lexer.h"

#include <string.h>

const Token *lexer_last(const Lexer *lexer) {
    return &g_array_index(lexer->tokens.all, Token, lexer->tokens.all->len - 1);
}

bool lexer_is_in_math(const Lexer *lexer) {
    return lexer->commas == COMMA_SEPARATES || lexer->math_end || lexer->is_delimited ||
           lexer->braces || lexer->matrices;
}

Token *lexer_emit(Lexer *lexer, TokenKind kind, gunichar symbol, size_t length) {
    Token token = lexer->next;
    token.kind = kind;
    token.symbol = symbol;
    token.text = "";
    token.start = MIN(token.start, (guint)(lexer->at - lexer->tokens.source));
    lexer->at += length;
    token.end = (guint)(lexer->at - lexer->tokens.source);
    token.is_in_math = lexer_is_in_math(lexer);
    lexer->next = (Token){.start = G_MAXUINT, .is_bold = token.is_bold};
    if (token_is(&token, "([⦃⟨"))
        lexer->brackets++;
    else if (lexer->brackets && token_is(&token, ")]⦄⟩"))
        lexer->brackets--;
    else if (kind >= TOKEN_WORD && !token.is_in_math)
        lexer->brackets = 0;
    lexer->has_letters = kind == TOKEN_LETTER || (lexer->has_letters && kind < TOKEN_WORD);
    g_array_append_val(lexer->tokens.all, token);
    return (Token *)lexer_last(lexer);
}
