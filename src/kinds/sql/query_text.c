#include "kinds/sql/query_text.h"

#include "base/pattern.h"
#include "base/text.h"
#include "kinds/sql/tokens.h"

#include <string.h>

char *sql_normalised(const char *query) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    GString *text = g_string_new(NULL);
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        for (const char *at = token->start; at < token->end; at++)
            g_string_append_c(text, token->kind == SQL_WORD ? g_ascii_tolower(*at) : *at);
        g_string_append_c(text, ' ');
    }
    return g_string_free(text, FALSE);
}

// Words in double quotes.

#define COMPARISONS "= == != <> < > <= >= like glob match regexp is between"
#define DATE_FUNCTIONS "date time datetime julianday unixepoch strftime"

// What a name is known by, whatever its case and whatever joins its words.
static char *letters_of(const char *name) {
    PATTERN(joints, "[ _-]+");
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    char *letters = g_utf8_casefold(valid, -1);
    pattern_replace(&joints, &letters, "");
    return letters;
}

static bool add_column_name(void *names, const SqlValue *values, int width) {
    g_hash_table_insert(names, letters_of(values[0].text), g_strdup(values[0].text));
    return true;
}

// Each column's name, by its letters.
static GHashTable *column_names(SqlConnection *connection) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    sql_read(connection,
             "SELECT c.name FROM sqlite_schema t, pragma_table_xinfo(t.name) c"
             " WHERE t.type = 'table'",
             add_column_name, names);
    return names;
}

// As "unit_price" is of "unit price".
static bool is_misspelling(GHashTable *columns, const char *text) {
    g_autofree char *letters = letters_of(text);
    const char *name = g_hash_table_lookup(columns, letters);
    return name && *letters && g_ascii_strcasecmp(name, text) != 0;
}

// Unlike a format, a separator, a date or a pattern.
static bool looks_like_name(const char *text) {
    PATTERN(name, "(?s)^[\\p{L}_](?:[^%]*[^%\\s:])?\\z");
    return pattern_matches(&name, text);
}

static bool follows_comparison(const SqlToken *token) {
    enum { LONGEST_BOUND = 32 }; // of a BETWEEN, in tokens
    const SqlToken *before = token - 1;
    if (sql_token_is(before, "not"))
        return sql_token_is(before - 1, "is");
    if (sql_token_is(before, "from"))
        return sql_token_is(before - 1, "distinct");
    if (!sql_token_is(before, "and"))
        return sql_token_is(before, COMPARISONS " escape -> ->>");
    for (before--; before->kind && token - before < LONGEST_BOUND; before--)
        if (before->opener == token->opener && sql_token_is(before, "between and"))
            return sql_token_is(before, "between");
    return false;
}

// Of one that an operator follows.
static bool is_compared_with_value(const SqlToken *token) {
    const SqlToken *sign = token + 1 + sql_token_is(token + 1, "not");
    if (!sign->kind || sql_token_is(sign, "like glob is between null"))
        return true;
    const SqlToken *other = sign + 1;
    return other[sql_token_is(other, "( -")].kind == SQL_LITERAL;
}

// Of one that is the whole of an item in parentheses.
static QuotedRole role_in_parentheses(const SqlToken *token, const char *text) {
    PATTERN(date_word, "(?i)^(?:now|localtime|utc|unixepoch|julianday|auto|subsec(?:ond)?|"
                       "start of \\w+|weekday \\d)$");
    const SqlToken *head = token->opener - 1;
    bool is_first = token == token->opener + 1;
    if (sql_token_is(head, "in values"))
        return QUOTED_VALUE;
    if (sql_token_is(head, "min max sum total avg count"))
        return !is_first && !looks_like_name(text) ? QUOTED_VALUE : QUOTED_NAME;
    if (!looks_like_name(text))
        return QUOTED_VALUE;
    if (sql_token_is(head, DATE_FUNCTIONS))
        return pattern_matches(&date_word, text) ? QUOTED_VALUE : QUOTED_NAME;
    if (sql_token_is(head, "concat concat_ws ,"))
        return QUOTED_EITHER;
    if (!is_first || sql_token_is(head, "printf format json_object json_array like glob"))
        return QUOTED_VALUE;
    return follows_comparison(head->kind == SQL_WORD ? head : token->opener) ? QUOTED_VALUE
                                                                             : QUOTED_NAME;
}

// `has_labels` is whether a column of the result may well be a constant.
static QuotedRole role_of(const SqlToken *token, const char *text, bool has_labels) {
    const SqlToken *before = token - 1;
    const SqlToken *after = token + 1;
    QuotedRole by_looks = looks_like_name(text) ? QUOTED_EITHER : QUOTED_VALUE;
    if (sql_token_is(before, "+ - * / %") || sql_token_is(after, "+ - * / %"))
        return by_looks == QUOTED_VALUE ? QUOTED_EITHER : QUOTED_NAME;
    if (sql_token_is(before, "||") || sql_token_is(after, "||"))
        return by_looks;
    if (follows_comparison(token))
        return QUOTED_VALUE;
    if (sql_token_is(after, COMPARISONS " in not"))
        return is_compared_with_value(token) ? QUOTED_NAME : by_looks;
    if (sql_token_is(before, "then") && sql_token_is(after, "else") &&
        g_ascii_isdigit(*after[1].start))
        return by_looks;
    if (sql_token_is(before, "when then else"))
        return QUOTED_VALUE;
    if (token->opener && sql_token_is(before, "( ,") && sql_token_is(after, ", ) as") &&
        !sql_token_is(token->opener + 1, "select with partition order"))
        return role_in_parentheses(token, text);
    if (sql_token_is(before, "select ,") && (has_labels || sql_token_is(after, "as")))
        return by_looks;
    return by_looks == QUOTED_VALUE && sql_token_is(before, ",") ? QUOTED_EITHER : QUOTED_NAME;
}

// It joins several results, or reads no table.
static bool may_have_labels(const SqlToken *tokens) {
    bool reads = false;
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        if (sql_token_is(token, "union"))
            return true;
        reads |= sql_token_is(token, "from");
    }
    return !reads;
}

char *sql_with_strict_names(SqlConnection *connection, const char *query, QuotedRole most) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    g_autoptr(GHashTable) columns = most == QUOTED_EITHER ? column_names(connection) : NULL;
    bool has_labels = may_have_labels(tokens);
    GString *strict = g_string_new(NULL);
    const char *copied = query;
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        if (token->kind != SQL_QUOTED)
            continue;
        g_autoptr(GString) text =
            g_string_new_len(token->start + 1, MAX(token->end - token->start - 2, 0));
        g_string_replace(text, "\"\"", "\"", 0);
        if (role_of(token, text->str, has_labels) > most &&
            !(columns && is_misspelling(columns, text->str)))
            continue;
        g_string_replace(text, "`", "``", 0);
        g_string_append_len(strict, copied, token->start - copied);
        g_string_append_printf(strict, "`%s`", text->str);
        copied = token->end;
    }
    return g_string_free(g_string_append(strict, copied), FALSE);
}

// Sorting.

static bool is_same_word(const SqlToken *a, const SqlToken *b) {
    return a->end - a->start == b->end - b->start &&
           g_ascii_strncasecmp(a->start, b->start, (gsize)(a->end - a->start)) == 0;
}

// The parenthesis that opens the table of that name in the query's WITH, if it lies before it.
static const SqlToken *common_table(const SqlToken *tokens, const SqlToken *name) {
    for (const SqlToken *token = tokens + 1; token < name; token++) {
        const SqlToken *as = sql_token_is(token - 1, "with recursive ,") && !token->opener &&
                                     is_same_word(token, name)
                                 ? sql_token_find(token, "as select from")
                                 : NULL;
        const SqlToken *opener = as && sql_token_is(as, "as") ? sql_token_find(as, "(") : NULL;
        const SqlToken *closer = opener ? sql_token_find(opener, ")") : NULL;
        if (closer && closer < name)
            return opener;
    }
    return NULL;
}

// The first token of the only subquery that the one at `first` reads, if it keeps its order.
static const SqlToken *only_source(const SqlToken *tokens, const SqlToken *first) {
    const SqlToken *from = sql_token_find(first, "from");
    if (!from || sql_token_find(first, "over union intersect except") ||
        sql_token_find(from, ", join group"))
        return NULL;
    const SqlToken *opener =
        sql_token_is(from + 1, "(") ? from + 1 : common_table(tokens, from + 1);
    return opener && opener[1].opener == opener ? opener + 1 : NULL;
}

SqlSorting sql_sorting(const char *query) {
    enum { MOST_NESTING = 16 };
    g_autofree SqlToken *tokens = sql_tokens(query);
    bool has_offset = false;
    const SqlToken *first = tokens + 1;
    for (int depth = 0; first && depth < MOST_NESTING; depth++) {
        const SqlToken *limit = sql_token_find(first, "limit");
        has_offset |= limit && sql_token_find(limit, "offset ,");
        if (sql_token_find(first, "order")) {
            const SqlToken *next = limit           ? limit
                                   : first->opener ? sql_token_find(first->opener, ")")
                                                   : NULL;
            const SqlToken *last = next ? next - 1 : first;
            while (!next && last[1].kind)
                last++;
            return (SqlSorting){last->end, has_offset, depth == 0};
        }
        first = only_source(tokens, first);
    }
    return (SqlSorting){NULL};
}

GArray *sql_cuts(const char *query) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(SqlSorting));
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        const SqlToken *limit =
            sql_token_is(token, "order") ? sql_token_find(token, "limit") : NULL;
        if (!limit)
            continue;
        const SqlToken *sign = sql_token_find(limit, "offset ,");
        const SqlToken *offset = !sign ? NULL : sql_token_is(sign, ",") ? limit + 1 : sign + 1;
        SqlSorting cut = {limit[-1].end, offset != NULL, !token->opener,
                          offset ? (guint)g_ascii_strtoull(offset->start, NULL, 10) : 0};
        if (!offset || (g_ascii_isdigit(*offset->start) &&
                        (!offset[1].kind || sql_token_is(offset + 1, ", )"))))
            g_array_append_val(cuts, cut);
    }
    return cuts;
}

// An engine does not say how many columns a subquery has, but refuses to sort by one too many.
char *sql_with_ties_broken(SqlConnection *connection, const char *query, SqlSorting sorting,
                           bool upwards) {
    g_autoptr(GString) head = g_string_new_len(query, sorting.end - query);
    char *longest = g_strdup(query);
    for (int column = 1;; column++) {
        g_string_append_printf(head, ", %d%s %s ", column, connection->engine->collation,
                               upwards ? "ASC" : "DESC");
        g_autofree char *longer = g_strconcat(head->str, sorting.end, NULL);
        if (!connection->engine->compiles(connection, longer))
            return longest;
        g_free(longest);
        longest = g_steal_pointer(&longer);
    }
}
