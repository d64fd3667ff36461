#include "kinds/sql/column_use.h"

#include "kinds/sql/tokens.h"

#include <string.h>

#define SIZE_COMPARISONS "< > <= >= between"
#define EQUALITIES "= == != <> in not is like glob"

static bool is_name(const SqlToken *token, const char *name) {
    g_autofree char *own = sql_token_name(token);
    return own && g_ascii_strcasecmp(own, name) == 0 && !sql_token_is(token + 1, "( .");
}

static bool is_in_order_by(const SqlToken *token) {
    for (const SqlToken *at = token - 1; at->kind && at != token->opener; at--)
        if (at->opener == token->opener && sql_token_is(at, "by select from where having limit"))
            return sql_token_is(at, "by") && sql_token_is(at - 1, "order");
    return false;
}

static bool is_short_number(const SqlToken *token, guint width) {
    return token->kind == SQL_LITERAL && g_ascii_isdigit(*token->start) &&
           (*token->start == '0' || token->end - token->start < (gssize)width);
}

static bool meets_short_number(const SqlToken *token, guint width) {
    const SqlToken *sign = token + 1 + sql_token_is(token + 1, "not");
    if (sql_token_is(sign, "= == != <> " SIZE_COMPARISONS))
        return is_short_number(sign + 1, width);
    if (!sql_token_is(sign, "in") || !sql_token_is(sign + 1, "("))
        return false;
    for (const SqlToken *item = sign + 2; item->kind == SQL_LITERAL; item += 2) {
        if (is_short_number(item, width))
            return true;
        if (!sql_token_is(item + 1, ","))
            break;
    }
    return false;
}

// The value passes outwards through functions such as trim and coalesce, and ends at a test, a
// subquery, or a function that makes something else of it.
static void follow_value(const SqlToken *first, const SqlToken *last, guint depth, ColumnUse *use) {
    enum { MOST_NESTING = 32 };
    const SqlToken *before = first - 1;
    const SqlToken *after = last + 1;
    bool is_ordered =
        sql_token_is(before, SIZE_COMPARISONS) || sql_token_is(after, SIZE_COMPARISONS);
    use->is_computed |= sql_token_is(before, "+ - * /") || sql_token_is(after, "+ - * /");
    if (!is_ordered && (sql_token_is(after, EQUALITIES) || sql_token_is(before, EQUALITIES)))
        return;
    use->is_ordered |= is_ordered || is_in_order_by(first);
    const SqlToken *opener = first->opener;
    if (is_ordered || !opener || sql_token_is(opener + 1, "select with partition order"))
        return;
    const SqlToken *function = opener - 1;
    const SqlToken *closer = sql_token_find(opener, ")");
    use->is_computed |= sql_token_is(function, "sum avg total round abs cast");
    use->is_ordered |= sql_token_is(function, "min max date datetime strftime julianday unixepoch");
    if (closer && depth < MOST_NESTING &&
        !sql_token_is(function, "count length instr substr substring group_concat typeof"))
        follow_value(function->kind == SQL_WORD && function->end == opener->start ? function
                                                                                  : opener,
                     closer, depth + 1, use);
}

ColumnUse column_use_in(const char *query, const char *column, guint code_width) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    ColumnUse use = {0};
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        if (!is_name(token, column) || sql_token_is(token - 1, "as from join"))
            continue;
        use.is_named = true;
        use.meets_short_number |= code_width && meets_short_number(token, code_width);
        follow_value(sql_token_is(token - 1, ".") && token[-2].kind ? token - 2 : token, token, 0,
                     &use);
    }
    return use;
}

bool query_takes_all_columns(const char *query) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    for (const SqlToken *token = tokens + 1; token->kind; token++)
        if (sql_token_is(token, "*") && sql_token_is(token - 1, "select distinct all , ."))
            return true;
    return false;
}

bool query_has_name(const char *query, const char *name) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        g_autofree char *own = sql_token_name(token);
        if (own && g_ascii_strcasecmp(own, name) == 0)
            return true;
    }
    return false;
}
