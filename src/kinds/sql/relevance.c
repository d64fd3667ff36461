// A word of the question counts for a table if it stands in the table's name, and less if it stands
// in a column's. It is worth more the fewer tables have it. A word may be part of a name that runs
// several together, as "paper" is of "paperdataset". A stored value that the question quotes counts
// as much as a name.
#include "kinds/sql/relevance.h"

#include "kinds/sql/words.h"

#include <math.h>
#include <string.h>

static const double NAME_WEIGHT = 3, VALUE_WEIGHT = 4;

typedef struct {
    void *item;
    double score;
} Ranked;

static int compare_ranked(const void *first, const void *second) {
    double difference = ((const Ranked *)second)->score - ((const Ranked *)first)->score;
    return (difference > 0) - (difference < 0);
}

// The sort is stable. Takes the array.
static GPtrArray *in_order(GArray *ranked) {
    g_array_sort(ranked, compare_ranked);
    GPtrArray *items = g_ptr_array_sized_new(ranked->len);
    for (guint i = 0; i < ranked->len; i++)
        g_ptr_array_add(items, g_array_index(ranked, Ranked, i).item);
    g_array_unref(ranked);
    return items;
}

static GPtrArray *telling_words(const char *question) {
    enum { MOST_WORDS = 100 };
    GPtrArray *telling = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = words_of_name(question);
    for (char **word = words; *word && telling->len < MOST_WORDS; word++)
        if (!word_is_filler(*word) &&
            !g_ptr_array_find_with_equal_func(telling, *word, g_str_equal, NULL))
            g_ptr_array_add(telling, g_strdup(*word));
    return telling;
}

// Raises each asked word's strength to how well the name has it: from half the weight, where it is
// a small part of the name, to the whole.
static void match_name(const char *name, const GPtrArray *asked, double weight, double *strengths) {
    enum { SHORTEST_PART = 4 };
    g_auto(GStrv) words = name ? words_of_name(name) : NULL;
    for (guint i = 0; words && i < asked->len; i++) {
        g_autofree char *stem = word_stem(g_strdup(asked->pdata[i]));
        for (char **word = words; *word; word++) {
            double strength = words_resemble(*word, asked->pdata[i])
                                  ? (1 + 1.0 / g_strv_length(words)) / 2
                              : strlen(stem) >= SHORTEST_PART && strstr(*word, stem) ? 0.5
                                                                                     : 0;
            strengths[i] = MAX(strengths[i], weight * strength);
        }
    }
}

static double score_of_values(const GArray *values, const SqlTable *table,
                              const SqlColumn *column) {
    double score = 0;
    for (guint i = 0; values && i < values->len; i++) {
        const StoredValue *value = &g_array_index(values, StoredValue, i);
        if (value->column->table == table && (!column || value->column == column))
            score = MAX(score, value->is_quoted ? VALUE_WEIGHT : 1);
    }
    return score;
}

GPtrArray *rank_tables(const GPtrArray *tables, const char *question, const GArray *values,
                       guint *matched) {
    g_autoptr(GPtrArray) asked = telling_words(question);
    gsize width = asked->len + 1;
    g_autofree double *strengths = g_new0(double, tables->len *width); // by table, then word
    g_autofree guint *holders = g_new0(guint, width);
    for (guint i = 0; i < tables->len; i++) {
        const SqlTable *table = tables->pdata[i];
        double *own = strengths + i * width;
        match_name(table->name, asked, NAME_WEIGHT, own);
        for (guint j = 0; j < table->columns->len; j++) {
            const SqlColumn *column = table->columns->pdata[j];
            match_name(column->name, asked, 1, own);
            match_name(column->remark, asked, 1, own);
        }
        for (guint j = 0; j < asked->len; j++)
            holders[j] += own[j] > 0;
    }
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    *matched = 0;
    for (guint i = 0; i < tables->len; i++) {
        Ranked entry = {tables->pdata[i],
                        score_of_values(values, tables->pdata[i], NULL) * log1p(tables->len) / 2};
        for (guint j = 0; j < asked->len; j++)
            if (holders[j])
                entry.score += strengths[i * width + j] * log1p((double)tables->len / holders[j]);
        *matched += entry.score > 0;
        g_array_append_val(ranked, entry);
    }
    return in_order(ranked);
}

GPtrArray *rank_columns(const SqlTable *table, const char *question, const GArray *values) {
    const double key_score = 0.25;
    g_autoptr(GPtrArray) asked = telling_words(question);
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < table->columns->len; i++) {
        SqlColumn *column = table->columns->pdata[i];
        g_autofree double *strengths = g_new0(double, asked->len + 1);
        g_autofree char *lower = g_ascii_strdown(column->name, -1);
        match_name(column->name, asked, 1, strengths);
        bool is_key = column->is_key || g_str_has_suffix(lower, "id") || i == 0;
        Ranked entry = {column, score_of_values(values, table, column) + is_key * key_score};
        for (guint j = 0; j < asked->len; j++)
            entry.score += strengths[j];
        g_array_append_val(ranked, entry);
    }
    return in_order(ranked);
}
