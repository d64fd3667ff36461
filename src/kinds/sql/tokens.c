#include "kinds/sql/tokens.h"

#include "base/text.h"

#include <string.h>

static const char *skip_space(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n\r\f");
        const char *closer = at[0] == '-' && at[1] == '-'   ? "\n"
                             : at[0] == '/' && at[1] == '*' ? "*/"
                                                            : NULL;
        if (!closer)
            return at;
        const char *end = strstr(at + 2, closer);
        at = end ? end + strlen(closer) : at + strlen(at);
    }
}

// Inside quotes, a quote is written twice.
static const char *end_of_quotation(const char *at) {
    char closer = *at == '[' ? ']' : *at;
    for (at++; *at; at++)
        if (*at == closer && (closer == ']' || *++at != closer))
            return at + (closer == ']');
    return at;
}

static bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static SqlToken token_at(const char *start) {
    if (strchr("'\"`[", *start)) {
        SqlTokenKind kind = *start == '"' ? SQL_QUOTED : *start == '\'' ? SQL_LITERAL : SQL_WORD;
        return (SqlToken){kind, start, end_of_quotation(start)};
    }
    bool is_number = g_ascii_isdigit(*start);
    const char *end = start;
    while (is_word_byte(*end) || (is_number && *end == '.'))
        end++;
    if (end > start)
        return (SqlToken){is_number ? SQL_LITERAL : SQL_WORD, start, end};
    size_t length = start[0] == '-' && start[1] == '>'
                        ? 2 + (start[2] == '>')
                        : strspn(start, *start == '|' ? "|" : "<>=!");
    return (SqlToken){SQL_SIGN, start, start + MAX(length, 1)};
}

SqlToken *sql_tokens(const char *query) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(SqlToken));
    SqlToken token = {SQL_END, query, query};
    g_array_append_val(list, token);
    for (const char *at; *(at = skip_space(token.end)) && *at != ';';) {
        token = token_at(at);
        g_array_append_val(list, token);
    }
    token = (SqlToken){SQL_END, token.end, token.end};
    g_array_append_val(list, token);
    SqlToken *tokens = (SqlToken *)g_array_free(list, FALSE);
    const SqlToken *opener = NULL;
    for (SqlToken *each = tokens + 1; each->kind; each++) {
        if (opener && *each->start == ')')
            opener = opener->opener;
        each->opener = opener;
        if (*each->start == '(')
            opener = each;
    }
    return tokens;
}

bool sql_token_is(const SqlToken *token, const char *words) {
    char word[16] = {0};
    if ((token->kind != SQL_WORD && token->kind != SQL_SIGN) ||
        token->end - token->start >= (int)sizeof word)
        return false;
    for (const char *at = token->start; at < token->end; at++)
        word[at - token->start] = g_ascii_tolower(*at);
    return text_has_word(words, word);
}

const SqlToken *sql_token_find(const SqlToken *from, const char *words) {
    const SqlToken *opener = from->opener;
    for (const SqlToken *token = from; token->kind && (!opener || token->opener != opener->opener);
         token++)
        if (token->opener == opener && sql_token_is(token, words))
            return token;
    return NULL;
}

char *sql_token_name(const SqlToken *token) {
    if (token->kind != SQL_WORD && token->kind != SQL_QUOTED)
        return NULL;
    gssize length = token->end - token->start;
    if (is_word_byte(*token->start))
        return g_strndup(token->start, (gsize)length);
    GString *name = g_string_new_len(token->start + 1, MAX(length - 2, 0));
    if (token->kind == SQL_QUOTED)
        g_string_replace(name, "\"\"", "\"", 0);
    return g_string_free(name, FALSE);
}
