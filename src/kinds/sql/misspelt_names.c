// Files and spreadsheets have names such as "sales-2024" and "Unit Price (EUR)", and a small model
// often leaves the quotes out, or writes sales_2024 or UnitPriceEUR. A word of the query is mended
// where it names nothing, in the database or in the query, and just one name that needs quotes has
// the same letters and digits.
#include "kinds/sql/misspelt_names.h"

#include "kinds/sql/tokens.h"

#include <sqlite3.h>
#include <string.h>

static char *letters_and_digits(const char *name) {
    g_autofree char *folded = g_utf8_casefold(name, -1);
    GString *kept = g_string_new(NULL);
    for (const char *at = folded; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(kept, g_utf8_get_char(at));
    return g_string_free(kept, FALSE);
}

// `spellings` maps a name's letters and digits to its spelling in quotes. It has NULL for a name
// that needs no quotes, and where two names share them.
static void add_spelling(GHashTable *spellings, const char *name, const char *spelt) {
    if (!g_utf8_validate(name, -1, NULL))
        return;
    char *key = letters_and_digits(name);
    gpointer other;
    bool is_shared =
        g_hash_table_lookup_extended(spellings, key, NULL, &other) && g_strcmp0(other, spelt) != 0;
    bool is_plain = g_str_equal(name, spelt);
    g_hash_table_insert(spellings, key, is_shared || is_plain || !*key ? NULL : (gpointer)spelt);
}

static bool is_in_schema(const SqlSchema *schema, const char *name) {
    for (guint i = 0; i < schema->tables->len; i++)
        if (table_find_column(schema->tables->pdata[i], name))
            return true;
    return schema_find_table(schema, name) != NULL;
}

static bool is_keyword(const SqlToken *token) {
    return sqlite3_keyword_check(token->start, (int)(token->end - token->start));
}

static bool ends_a_value(const SqlToken *token) {
    return token->kind == SQL_LITERAL || token->kind == SQL_QUOTED ||
           sql_token_is(token, ") end") || (token->kind == SQL_WORD && !is_keyword(token));
}

// Whether it is in a list such as the `a, b` of `WITH t(a, b) AS (`.
static bool is_with_column(const SqlToken *token) {
    while (sql_token_is(token + 1, ",") && token[2].kind)
        token += 2;
    return sql_token_is(token + 1, ")") && sql_token_is(token + 2, "as") &&
           sql_token_is(token + 3, "(");
}

// Its aliases and functions, and the tables and columns of its WITH, in lower case.
static GHashTable *names_given_by(const SqlToken *tokens) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        bool is_alias = sql_token_is(token - 1, "as") || ends_a_value(token - 1);
        const SqlToken *next = token + 1 + sql_token_is(token + 1, "as");
        g_autofree char *name = sql_token_name(token);
        if (name && !is_keyword(token) &&
            (is_alias || sql_token_is(next, "(") || is_with_column(token)))
            g_hash_table_add(names, g_ascii_strdown(name, -1));
    }
    return names;
}

// A word in double quotes may be a string, unless it stands where only a name can.
static bool must_be_name(const SqlToken *token) {
    if (token->kind == SQL_QUOTED)
        return sql_token_is(token - 1, "from join select by .") || sql_token_is(token + 1, ".");
    return token->kind == SQL_WORD && !is_keyword(token) &&
           !sql_token_is(token, "true false rowid");
}

// The spelling of the longest name that stands here as it is, but with no quotes, as in FROM
// sales-2024. Moves `*token` to its last token. NULL if there is none.
static const char *find_unquoted(GHashTable *spellings, const SqlToken **token) {
    enum { MOST_TOKENS = 12 };
    const SqlToken *first = *token;
    const char *found = NULL;
    bool is_table = sql_token_is(first - 1, "from join");
    bool has_name = is_table || !is_keyword(first);
    if (first->kind != SQL_WORD && !(is_table && first->kind == SQL_LITERAL))
        return NULL;
    for (const SqlToken *last = first + 1; last->kind && last < first + MOST_TOKENS; last++) {
        g_autofree char *text = g_strndup(first->start, (gsize)(last->end - first->start));
        g_autofree char *quoted = g_strconcat("\"", text, "\"", NULL);
        g_autofree char *key = letters_and_digits(text);
        const char *spelt = g_hash_table_lookup(spellings, key);
        has_name |= !is_keyword(last);
        if (spelt && has_name && g_ascii_strcasecmp(spelt, quoted) == 0) {
            found = spelt;
            *token = last;
        }
    }
    return found;
}

char *respell_names(const SqlSchema *schema, const GPtrArray *tables, const char *query) {
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tables->len; i++) {
        const SqlTable *table = tables->pdata[i];
        add_spelling(spellings, table->name, table->spelt);
        for (guint j = 0; j < table->columns->len; j++) {
            const SqlColumn *column = table->columns->pdata[j];
            add_spelling(spellings, column->name, column->spelt);
        }
    }
    g_autofree SqlToken *tokens = sql_tokens(query);
    g_autoptr(GHashTable) given = names_given_by(tokens);
    GString *mended = g_string_new(NULL);
    const char *copied = query;
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        g_autofree char *name = sql_token_name(token);
        g_autofree char *lower = name ? g_ascii_strdown(name, -1) : NULL;
        if (name && (g_hash_table_contains(given, lower) || is_in_schema(schema, name)))
            continue;
        const SqlToken *last = token;
        const char *spelt = find_unquoted(spellings, &last);
        g_autofree char *key = must_be_name(token) ? letters_and_digits(name) : NULL;
        if (!spelt && !(key && (spelt = g_hash_table_lookup(spellings, key))))
            continue;
        g_string_append(g_string_append_len(mended, copied, token->start - copied), spelt);
        copied = last->end;
        token = last;
    }
    return g_string_free(g_string_append(mended, copied), FALSE);
}
