// COUNT(a) / COUNT(*) runs, and gives 0 for any share. Whole numbers are taken to be meant where
// the question says so, where the query takes a remainder or counts rows to skip, and where
// anything but a sum is divided by a constant, as in year / 10 * 10.
#include "kinds/sql/real_division.h"

#include "base/pattern.h"
#include "kinds/sql/tokens.h"

#include <string.h>

static bool is_number(const SqlToken *token) {
    return token->kind == SQL_LITERAL && g_ascii_isdigit(*token->start);
}

static bool gives_real(const SqlToken *token) {
    return is_number(token) ? memchr(token->start, '.', (size_t)(token->end - token->start)) != NULL
                            : sql_token_is(token, "avg total real float double numeric decimal");
}

// Whether the product that ends before this token has a real factor, outside any subquery.
static bool follows_real(const SqlToken *slash) {
    for (const SqlToken *token = slash - 1; token->kind && token != slash->opener; token--) {
        if (token->opener == slash->opener &&
            sql_token_is(token, "+ - , = < > <= >= <> != select where having on by and or when "
                                "then else"))
            return false;
        bool is_cast = token->opener == slash->opener || sql_token_is(token - 1, "as");
        if (is_cast && gives_real(token))
            return true;
    }
    return false;
}

static bool follows_sum(const SqlToken *slash) {
    return sql_token_is(slash - 1, ")") && slash[-2].opener &&
           sql_token_is(slash[-2].opener - 1, "sum");
}

static bool loses_fraction(const SqlToken *slash) {
    for (const SqlToken *outer = slash->opener; outer; outer = outer->opener)
        if (sql_token_is(outer - 1, "limit offset"))
            return false;
    return !gives_real(slash + 1) && !follows_real(slash) &&
           (!is_number(slash + 1) || follows_sum(slash));
}

char *keep_fractions(const char *query, const char *question) {
    PATTERN(whole_numbers, "(?i)\\b(?:how many (?:whole|full|complete)|round(?:ed|ing)? down|"
                           "whole numbers?|integer division|remainder)\\b");
    g_autofree SqlToken *tokens = sql_tokens(query);
    bool wants_whole = pattern_matches(&whole_numbers, question);
    for (const SqlToken *token = tokens + 1; token->kind; token++)
        wants_whole |= sql_token_is(token, "%");
    GString *mended = g_string_new(NULL);
    const char *copied = query;
    for (const SqlToken *token = tokens + 1; token->kind && !wants_whole; token++) {
        if (!sql_token_is(token, "/") || !token[-1].kind || !loses_fraction(token))
            continue;
        g_string_append(g_string_append_len(mended, copied, token[-1].end - copied), " * 1.0");
        copied = token[-1].end;
    }
    return g_string_free(g_string_append(mended, copied), FALSE);
}
