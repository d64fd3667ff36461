// A large database often has several areas with like tables, such as sales_customer and
// support_customer. A small model mixes them up, and then invents a join between the areas. So a
// table that cannot be joined to the others gives way to its namesakes that can.
#include "kinds/sql/joined_tables.h"

#include "kinds/sql/joins.h"
#include "kinds/sql/words.h"

enum { MOST_NAMESAKES = 2, MOST_JOINS_FOR_A_SPARE = 2 };

// What a table holds: the stem of its name's last word, if other words come before that.
static char *subject_of(const SqlTable *table) {
    g_auto(GStrv) words = words_of_name(table->name);
    guint count = g_strv_length(words);
    return count > 1 ? word_stem(g_strdup(words[count - 1])) : NULL;
}

static GPtrArray *namesakes_of(const JoinedTables *set, const SqlTable *table) {
    g_autofree char *subject = subject_of(table);
    GPtrArray *namesakes = g_ptr_array_new();
    for (guint i = 0; subject && i < set->ranked->len; i++) {
        g_autofree char *other = subject_of(set->ranked->pdata[i]);
        if (set->ranked->pdata[i] != table && g_strcmp0(subject, other) == 0)
            g_ptr_array_add(namesakes, set->ranked->pdata[i]);
    }
    return namesakes;
}

static void add_table(JoinedTables *set, SqlTable *table) {
    if (!g_ptr_array_find(set->tables, table, NULL))
        g_ptr_array_add(set->tables, table);
}

// False, with nothing added, if it takes more joins than that.
static bool add_if_near(JoinedTables *set, SqlTable *table, guint most_joins) {
    g_autoptr(GPtrArray) path = joins_path(set->joins, set->tables, table);
    if (!path || path->len > most_joins)
        return false;
    for (guint i = 0; i < path->len; i++) {
        add_table(set, join_source(path->pdata[i]));
        add_table(set, join_target(path->pdata[i]));
    }
    return true;
}

// Joins are guessed where no keys are declared, so a table that seems to stand alone is still
// added.
static void add_or_replace(JoinedTables *set, SqlTable *table, guint most_joins) {
    enum { MOST_TRIED = 20 };
    if (add_if_near(set, table, most_joins))
        return;
    g_autoptr(GPtrArray) namesakes = namesakes_of(set, table);
    guint added = 0;
    for (guint i = 0; i < MIN(namesakes->len, MOST_TRIED) && added < MOST_NAMESAKES; i++)
        added += add_if_near(set, namesakes->pdata[i], most_joins);
    if (!added)
        add_table(set, table);
}

// Tables without a namesake go first, as they show which area is meant.
void joined_tables_add_needed(JoinedTables *set, const GPtrArray *needed) {
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < needed->len; i++) {
            g_autoptr(GPtrArray) namesakes = namesakes_of(set, needed->pdata[i]);
            if ((namesakes->len > 0) == pass)
                add_or_replace(set, needed->pdata[i], G_MAXUINT);
        }
    }
}

void joined_tables_add_spare(JoinedTables *set, SqlTable *table) {
    add_or_replace(set, table, MOST_JOINS_FOR_A_SPARE);
}
