// Most queries of a small model that do not compile use a column of a table that they never joined,
// and "no such column" does not help it to mend them. The query's tables are found by the words
// after FROM and JOIN, with no regard for scopes. For each name that they lack, the model is told
// which table has it, and by which joins that is reached.
#include "kinds/sql/misplaced_columns.h"

#include "kinds/sql/joins.h"
#include "kinds/sql/tokens.h"

#include <string.h>

#define CLAUSE_WORDS                                                                             \
    "where join inner left right full cross natural on using group order having limit union as " \
    "except intersect window"

typedef struct {
    const SqlSchema *schema;
    const GPtrArray *tables; // that may be spoken of
    GPtrArray *used;         // the SqlTables that the query reads
    GHashTable *aliases;     // a name in lower case to its SqlTable, or to NULL for any other name
    GHashTable *said;        // the sentences so far
    GPtrArray *joins;
    GString *text;
} Diagnosis;

static char *lower_name(const SqlToken *token) {
    g_autofree char *name = sql_token_name(token);
    return name ? g_ascii_strdown(name, -1) : NULL;
}

static SqlTable *table_named(const Diagnosis *diagnosis, const char *name) {
    SqlTable *table = name ? schema_find_table(diagnosis->schema, name) : NULL;
    return g_ptr_array_find((GPtrArray *)diagnosis->tables, table, NULL) ? table : NULL;
}

// Returns its last token.
static const SqlToken *read_source(Diagnosis *diagnosis, const SqlToken *token) {
    g_autofree char *name = lower_name(token);
    SqlTable *table = table_named(diagnosis, name);
    if (name && sql_token_is(token + 1, ".") && token[2].kind) {
        g_autofree char *own = lower_name(token += 2);
        g_autofree char *whole = g_strconcat(name, ".", own, NULL);
        table = table_named(diagnosis, whole);
        table = table ? table : table_named(diagnosis, own);
    }
    if (!table)
        return token;
    g_ptr_array_add(diagnosis->used, table);
    const SqlToken *alias = token + 1 + sql_token_is(token + 1, "as");
    bool has_alias = (alias->kind == SQL_WORD || alias->kind == SQL_QUOTED) &&
                     !sql_token_is(alias, CLAUSE_WORDS);
    g_hash_table_insert(diagnosis->aliases, lower_name(has_alias ? alias : token), table);
    return has_alias ? alias : token;
}

static void read_sources(Diagnosis *diagnosis, const SqlToken *tokens) {
    for (const SqlToken *token = tokens + 1; token->kind && token[1].kind; token++) {
        if (sql_token_is(token, "as") && (token[1].kind == SQL_WORD || token[1].kind == SQL_QUOTED))
            g_hash_table_insert(diagnosis->aliases, lower_name(token + 1), NULL);
        if (!sql_token_is(token, "from join"))
            continue;
        token = read_source(diagnosis, token + 1);
        while (sql_token_is(token + 1, ",") && token[2].kind)
            token = read_source(diagnosis, token + 2);
    }
}

// Takes the sentence.
static void say(Diagnosis *diagnosis, GString *sentence) {
    enum { MOST_SENTENCES = 4 };
    if (g_hash_table_size(diagnosis->said) < MOST_SENTENCES &&
        !g_hash_table_contains(diagnosis->said, sentence->str))
        g_string_append_printf(diagnosis->text, "\n%s", sentence->str);
    g_hash_table_add(diagnosis->said, g_string_free(sentence, FALSE));
}

static void append_path(GString *sentence, const GPtrArray *path, const GPtrArray *used) {
    const SqlTable *last = NULL;
    for (guint i = 0; path && i < path->len; i++) {
        const SqlJoin *join = path->pdata[i];
        bool has_source = last ? join_source(join) == last
                               : g_ptr_array_find((GPtrArray *)used, join_source(join), NULL);
        last = has_source ? join_target(join) : join_source(join);
        g_string_append_printf(sentence, "%s JOIN %s ON ", i ? "" : " Add:", last->spelt);
        join_append_condition(sentence, join);
    }
}

// Of the tables with a column of that name, the one that takes the fewest joins. Returns whether
// there is one.
static bool point_to_column(Diagnosis *diagnosis, const char *name) {
    const SqlColumn *nearest = NULL;
    g_autoptr(GPtrArray) shortest = NULL;
    for (guint i = 0; i < diagnosis->tables->len; i++) {
        const SqlColumn *column = table_find_column(diagnosis->tables->pdata[i], name);
        g_autoptr(GPtrArray) path =
            column ? joins_path(diagnosis->joins, diagnosis->used, column->table) : NULL;
        if (column && (!nearest || (path && (!shortest || path->len < shortest->len)))) {
            nearest = column;
            g_clear_pointer(&shortest, g_ptr_array_unref);
            shortest = g_steal_pointer(&path);
        }
    }
    if (!nearest)
        return false;
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "The column %s is in the table %s.", nearest->spelt,
                    nearest->table->spelt);
    append_path(sentence, shortest, diagnosis->used);
    say(diagnosis, sentence);
    return true;
}

static void list_columns(Diagnosis *diagnosis, const SqlTable *table) {
    enum { MOST_LISTED = 30 };
    if (table->columns->len > MOST_LISTED)
        return;
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "The table %s has only these columns:", table->spelt);
    for (guint i = 0; i < table->columns->len; i++)
        g_string_append_printf(sentence, "%s %s", i ? "," : "",
                               ((SqlColumn *)table->columns->pdata[i])->spelt);
    say(diagnosis, g_string_append_c(sentence, '.'));
}

static bool is_in_used_table(const Diagnosis *diagnosis, const char *name) {
    for (guint i = 0; i < diagnosis->used->len; i++)
        if (table_find_column(diagnosis->used->pdata[i], name))
            return true;
    return false;
}

static void examine_name(Diagnosis *diagnosis, const SqlToken *token) {
    g_autofree char *name = lower_name(token);
    if (!name || sql_token_is(token + 1, "( .") || sql_token_is(token - 1, "from join as") ||
        sql_token_is(token, CLAUSE_WORDS " select from by end desc asc"))
        return;
    if (!sql_token_is(token - 1, ".")) {
        if (!g_hash_table_contains(diagnosis->aliases, name) && !is_in_used_table(diagnosis, name))
            point_to_column(diagnosis, name);
        return;
    }
    g_autofree char *qualifier = lower_name(token - 2);
    const SqlTable *table = qualifier ? g_hash_table_lookup(diagnosis->aliases, qualifier) : NULL;
    if (table && !table_find_column(table, name)) {
        list_columns(diagnosis, table);
        point_to_column(diagnosis, name);
    } else if (!table && table_named(diagnosis, qualifier) && !is_in_used_table(diagnosis, name)) {
        point_to_column(diagnosis, name);
    }
}

char *explain_misplaced_columns(const SqlSchema *schema, const GPtrArray *tables,
                                const char *query) {
    g_autofree SqlToken *tokens = sql_tokens(query);
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    g_autoptr(GHashTable) aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) joins = joins_among(schema, tables);
    Diagnosis diagnosis = {schema, tables, used, aliases, said, joins, g_string_new(NULL)};
    read_sources(&diagnosis, tokens);
    for (const SqlToken *token = tokens + 1; used->len && token->kind; token++)
        examine_name(&diagnosis, token);
    return g_string_free(diagnosis.text, FALSE);
}
