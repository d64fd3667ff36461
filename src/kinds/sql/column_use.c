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

// Whether the SELECT that it is an item of is sorted by that item's number.
static bool is_sorted_by_place(const SqlToken *item) {
    guint64 place = 1;
    const SqlToken *at = item - 1;
    for (; at->kind && at != item->opener; at--) {
        if (at->opener == item->opener && sql_token_is(at, "select from"))
            break;
        place += at->opener == item->opener && sql_token_is(at, ",");
    }
    const SqlToken *order = sql_token_is(at, "select") ? sql_token_find(item, "order") : NULL;
    for (at = order; at && at->kind && !sql_token_is(at, "limit"); at++)
        if (at->kind == SQL_LITERAL && at->opener == order->opener &&
            sql_token_is(at - 1, "by ,") && g_ascii_strtoull(at->start, NULL, 10) == place)
            return true;
    return false;
}

typedef struct {
    ColumnUse use;
    GPtrArray *names; // that the column goes by: its own, and those that the query gives it
} ColumnTrace;

static void add_alias(ColumnTrace *trace, const SqlToken *after) {
    enum { MOST_NAMES = 16 };
    const SqlToken *alias = after + sql_token_is(after, "as");
    g_autofree char *name = sql_token_name(alias);
    if (name && !sql_token_is(alias, "desc asc end") && sql_token_is(alias + 1, ", from") &&
        trace->names->len < MOST_NAMES &&
        !g_ptr_array_find_with_equal_func(trace->names, name, g_str_equal, NULL))
        g_ptr_array_add(trace->names, g_steal_pointer(&name));
}

// The value passes outwards through functions such as trim and coalesce, and ends at a test, a
// subquery, or a function that makes something else of it.
static void follow_value(const SqlToken *first, const SqlToken *last, guint depth,
                         ColumnTrace *trace) {
    enum { MOST_NESTING = 32 };
    ColumnUse *use = &trace->use;
    const SqlToken *before = first - 1;
    const SqlToken *after = last + 1;
    bool is_compared =
        sql_token_is(before, SIZE_COMPARISONS) || sql_token_is(after, SIZE_COMPARISONS);
    use->is_computed |= sql_token_is(before, "+ - * /") || sql_token_is(after, "+ - * /");
    use->is_compared |= is_compared;
    if (is_compared || sql_token_is(after, EQUALITIES) || sql_token_is(before, EQUALITIES " case"))
        return;
    if (is_in_order_by(first) || is_sorted_by_place(first)) {
        use->is_sorted = true;
        use->is_compared |= sql_token_find(first, "limit") != NULL;
    }
    add_alias(trace, after);
    const SqlToken *opener = first->opener;
    if (!opener || sql_token_is(opener + 1, "select with partition order"))
        return;
    const SqlToken *function = opener - 1;
    const SqlToken *closer = sql_token_find(opener, ")");
    bool is_call = function->kind == SQL_WORD && function->end == opener->start;
    use->is_computed |= sql_token_is(function, "sum avg total round abs cast");
    use->is_compared |= sql_token_is(function, "min max");
    use->is_dated |= sql_token_is(function, "date datetime strftime julianday unixepoch");
    if (closer && depth < MOST_NESTING &&
        !sql_token_is(function, "count length instr substr substring group_concat typeof date"
                                " datetime time strftime julianday unixepoch"))
        follow_value(is_call ? function : opener, closer, depth + 1, trace);
}

ColumnUse column_use_in(const char *query, const char *column, guint code_width) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(column));
    ColumnTrace trace = {.names = names};
    for (guint i = 0; i < names->len; i++) {
        for (const SqlToken *token = tokens + 1; token->kind; token++) {
            if (!is_name(token, names->pdata[i]) || sql_token_is(token - 1, "as from join"))
                continue;
            trace.use.is_named = true;
            trace.use.meets_short_number |=
                !i && code_width && meets_short_number(token, code_width);
            bool is_qualified = sql_token_is(token - 1, ".") && token[-2].kind;
            follow_value(is_qualified ? token - 2 : token, token, 0, &trace);
        }
    }
    return trace.use;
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
