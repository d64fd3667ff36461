#include "read/math/tokens.h"

#include "base/text.h"

void tokens_clear(Tokens *tokens) {
    g_free(tokens->source);
    g_clear_pointer(&tokens->all, g_array_unref);
    g_clear_pointer(&tokens->texts, g_string_chunk_free);
}

Phrase tokens_whole(const Tokens *tokens) {
    const Token *before = (const Token *)tokens->all->data;
    return (Phrase){tokens, before + 1, before + tokens->all->len - 1};
}

bool token_is(const Token *token, const char *symbols) {
    return token->kind == TOKEN_SYMBOL && g_utf8_strchr(symbols, -1, token->symbol);
}

bool token_is_word(const Token *token, const char *words) {
    return token->kind == TOKEN_WORD && text_has_word(words, token->text);
}

int token_nesting(const Token *token) {
    return token_is(token, "([{⦃⟦⟨⌊⌈") - token_is(token, ")]}⦄⟧⟩⌋⌉");
}

bool token_ends_operand(const Token *token) {
    return token->kind == TOKEN_NUMERAL || token->kind == TOKEN_LETTER ||
           token_nesting(token) < 0 || token_is(token, "π∞!%°");
}
