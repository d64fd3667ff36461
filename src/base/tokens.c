#include "base/tokens.h"

guint tokens_count(const Tokenizer *tokenizer, const char *text, gsize length) {
    if (!tokenizer->count)
        return tokens_estimate(text, length);
    g_autofree char *piece = g_strndup(text, length);
    return tokenizer->count(tokenizer->self, piece);
}

// Four letters make a token, as do two bytes of another script, or one digit or sign.
guint tokens_estimate(const char *text, gsize length) {
    gsize quarters = 0;
    for (const char *at = text; at < text + length; at++)
        quarters += g_ascii_isalpha(*at) || *at == ' ' ? 1 : (guchar)*at >= 0x80 ? 2 : 4;
    return (guint)((quarters + 3) / 4);
}
