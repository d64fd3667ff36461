// Spreadsheets and many databases declare no foreign keys. A column such as customer_id, custid or
// cid then points to the table that it is named after. Where no table is, the columns that share
// such a name join each other. A guess is dropped if the sampled values show it to be wrong.
#include "kinds/sql/joins.h"

#include "base/pattern.h"
#include "kinds/sql/words.h"

#include <string.h>

static char *letters_of(const char *name) {
    g_auto(GStrv) words = words_of_name(name);
    return g_strjoinv("", words);
}

// A column, and what its name says.
typedef struct {
    SqlColumn *column;
    char *letters; // of its name
    char *subject; // those before a key's ending, as "customer"; NULL if it has none
} NamedColumn;

static void named_column_free(NamedColumn *named) {
    g_free(named->letters);
    g_free(named->subject);
    g_free(named);
}

typedef struct {
    GHashTable *by_subject; // what a table holds, as a stem, to a GPtrArray of such SqlTables
    GHashTable *by_letters; // a column's letters to a GPtrArray of such SqlColumns
} NameIndex;

static void index_add(GHashTable *index, const char *key, void *item) {
    if (!g_hash_table_contains(index, key))
        g_hash_table_insert(index, g_strdup(key), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index, key), item);
}

// A table "shop_order_items" holds "shoporderitem", "orderitem" or "item".
static void index_table(NameIndex *index, SqlTable *table) {
    g_auto(GStrv) words = words_of_name(table->name);
    for (char **word = words; *word; word++) {
        g_autofree char *subject = g_strjoinv("", word);
        index_add(index->by_subject, word_stem(subject), table);
    }
}

static SqlColumn *column_by_letters(const NameIndex *index, const SqlTable *table,
                                    const char *letters) {
    const GPtrArray *columns = g_hash_table_lookup(index->by_letters, letters);
    for (guint i = 0; columns && i < columns->len; i++)
        if (((SqlColumn *)columns->pdata[i])->table == table)
            return columns->pdata[i];
    return NULL;
}

static bool is_refuted(const SqlColumn *from, const SqlColumn *to) {
    if (!to->table->is_read_whole || !g_hash_table_size(from->hashes))
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, from->hashes);
    for (void *hash; g_hash_table_iter_next(&each, &hash, NULL);)
        if (g_hash_table_contains(to->hashes, hash))
            return false;
    return true;
}

static size_t shared_start(const char *first, const char *second) {
    size_t length = 0;
    while (first[length] && first[length] == second[length])
        length++;
    return length;
}

// Of tables that would both do, the one whose name starts as the source's does, and then the one
// with the shorter name: "author" before "domain_author".
static SqlColumn *better_target(const SqlColumn *from, SqlColumn *best, SqlColumn *other) {
    enum { SHORTEST_PREFIX = 3 };
    if (!other || (other != from && is_refuted(from, other)))
        return best;
    if (!best)
        return other;
    const char *names[] = {best->table->name, other->table->name};
    bool is_kin[2];
    for (int i = 0; i < 2; i++)
        is_kin[i] = shared_start(from->table->name, names[i]) >= SHORTEST_PREFIX &&
                    !g_str_has_suffix(names[i], names[!i]);
    if (is_kin[0] != is_kin[1])
        return is_kin[0] ? best : other;
    return strlen(names[1]) < strlen(names[0]) ? other : best;
}

// The subject may follow a role, as in "citing_paper_id".
static SqlColumn *target_by_subject(const NameIndex *index, const NamedColumn *named) {
    enum { SHORTEST_SUBJECT = 3 };
    const char *subject = named->subject ? named->subject : named->letters;
    const char *ending = named->letters + strlen(subject);
    SqlColumn *best = NULL;
    for (size_t at = 0; !best && strlen(subject + at) >= SHORTEST_SUBJECT; at++) {
        g_autofree char *stem = word_stem(g_strdup(subject + at));
        g_autofree char *code = g_strconcat(subject + at, "code", NULL);
        g_autofree char *id = g_strconcat(subject + at, "id", NULL);
        const char *with_ending[] = {named->letters + at, ending, NULL};
        const char *without[] = {named->letters + at, code, id, "name", "id", NULL};
        const GPtrArray *tables = g_hash_table_lookup(index->by_subject, stem);
        for (guint i = 0; tables && i < tables->len; i++)
            for (const char **name = *ending ? with_ending : without; *name; name++)
                best = better_target(named->column, best,
                                     column_by_letters(index, tables->pdata[i], *name));
    }
    return best;
}

// Among the columns of one name: the only primary key, or that of a table which the name
// abbreviates, or else the first.
static SqlColumn *target_by_name(const NameIndex *index, const NamedColumn *named) {
    const GPtrArray *columns = g_hash_table_lookup(index->by_letters, named->letters);
    enum { LONGEST_ABBREVIATION = 4 };
    bool may_abbreviate = *named->subject && strlen(named->subject) <= LONGEST_ABBREVIATION;
    SqlColumn *keyed = NULL;
    SqlColumn *abbreviated = NULL;
    guint keys = 0;
    for (guint i = 0; i < columns->len; i++) {
        SqlColumn *column = columns->pdata[i];
        g_auto(GStrv) words = may_abbreviate ? words_of_name(column->table->name) : NULL;
        if (column->is_key && !keys++)
            keyed = column;
        if (words && *words && g_str_has_prefix(words[g_strv_length(words) - 1], named->subject))
            abbreviated = better_target(named->column, abbreviated, column);
    }
    return keys == 1     ? keyed
           : abbreviated ? abbreviated
                         : better_target(named->column, NULL, columns->pdata[0]);
}

static SqlColumn *guess_target(const NameIndex *index, const NamedColumn *named) {
    SqlColumn *target = target_by_subject(index, named);
    if (!target && named->subject)
        target = target_by_name(index, named);
    return target && target->table != named->column->table ? target : NULL;
}

static void add_guesses(GPtrArray *joins, const GPtrArray *tables, GHashTable *declared) {
    PATTERN(key, "\\A(?|(.+?)(?:id|code|key|name|number|no)|()(?:sku|isbn|email))\\z");
    g_autoptr(GHashTable) by_subject =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_letters =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    NameIndex index = {by_subject, by_letters};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)named_column_free);
    for (guint i = 0; i < tables->len; i++) {
        SqlTable *table = tables->pdata[i];
        index_table(&index, table);
        for (guint j = 0; j < table->columns->len; j++) {
            NamedColumn *named = g_new(NamedColumn, 1);
            named->column = table->columns->pdata[j];
            named->letters = letters_of(named->column->name);
            named->subject = pattern_first(&key, named->letters, 1);
            index_add(by_letters, named->letters, named->column);
            g_ptr_array_add(all, named);
        }
    }
    for (guint i = 0; i < all->len; i++) {
        const NamedColumn *named = all->pdata[i];
        SqlColumn *target =
            g_hash_table_contains(declared, named->column) ? NULL : guess_target(&index, named);
        if (target)
            g_ptr_array_add(joins, join_new(named->column, target));
    }
}

GPtrArray *joins_among(const SqlSchema *schema, const GPtrArray *tables) {
    GPtrArray *joins = g_ptr_array_new_with_free_func((GDestroyNotify)join_free);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL); // SqlColumns
    g_autofree bool *is_among = g_new0(bool, schema->tables->len);
    for (guint i = 0; i < tables->len; i++)
        is_among[((SqlTable *)tables->pdata[i])->index] = true;
    for (guint i = 0; i < schema->foreign_keys->len; i++) {
        const SqlJoin *key = schema->foreign_keys->pdata[i];
        for (guint j = 0; j < key->from->len; j++)
            g_hash_table_add(declared, key->from->pdata[j]);
        SqlJoin copy = {key->from, key->to};
        if (is_among[join_source(key)->index] && is_among[join_target(key)->index]) {
            g_ptr_array_ref(copy.from);
            g_ptr_array_ref(copy.to);
            g_ptr_array_add(joins, g_memdup2(&copy, sizeof copy));
        }
    }
    add_guesses(joins, tables, declared);
    return joins;
}

// A breadth-first search. Tables that are further apart than a few joins have nothing in common.
GPtrArray *joins_path(const GPtrArray *joins, const GPtrArray *from, const SqlTable *to) {
    enum { MOST_JOINS = 4 };
    g_autoptr(GHashTable) reached_by = g_hash_table_new(NULL, NULL); // a table to its last join
    for (guint i = 0; i < from->len; i++)
        g_hash_table_insert(reached_by, from->pdata[i], NULL);
    for (int round = 0; round < MOST_JOINS && !g_hash_table_contains(reached_by, to); round++) {
        g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < 2 * joins->len; i++) {
            SqlJoin *join = joins->pdata[i / 2];
            SqlTable *near = i % 2 ? join_source(join) : join_target(join);
            SqlTable *far = i % 2 ? join_target(join) : join_source(join);
            if (g_hash_table_contains(reached_by, near) && !g_hash_table_contains(added, near) &&
                !g_hash_table_contains(reached_by, far)) {
                g_hash_table_insert(reached_by, far, join);
                g_hash_table_add(added, far);
            }
        }
    }
    if (!g_hash_table_contains(reached_by, to))
        return NULL;
    GPtrArray *path = g_ptr_array_new();
    for (SqlJoin *join; (join = g_hash_table_lookup(reached_by, to));) {
        g_ptr_array_insert(path, 0, join);
        to = join_source(join) == to ? join_target(join) : join_source(join);
    }
    return path;
}

void join_append_condition(GString *text, const SqlJoin *join) {
    for (guint i = 0; i < join->from->len; i++) {
        const SqlColumn *from = join->from->pdata[i];
        const SqlColumn *to = join->to->pdata[i];
        g_string_append_printf(text, "%s%s.%s = %s.%s", i ? " AND " : "", from->table->spelt,
                               from->spelt, to->table->spelt, to->spelt);
    }
}
