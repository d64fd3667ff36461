// A model that is asked about "new york" filters on just that, and finds nothing in a column that
// says 'New York City'. So the columns of text are read, up to a fixed number of cells, and each
// value's words are matched with the question's, whatever their case, accents and endings. A value
// counts if the question holds all of its words. It also counts if it holds some of the question's
// words that name no table or column, and that no value of the first sort accounts for.
#include "kinds/sql/stored_values.h"

#include "base/limits.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "kinds/sql/words.h"

#include <string.h>

enum { MOST_WORDS = 64, LONGEST_VALUE = 120, MOST_OF_A_COLUMN = 3, MOST_VALUES = 8 };

typedef struct {
    const char *question;
    GStrv words;              // its first
    guint count;              // of those
    guint64 fillers;          // a bit for each that says nothing
    guint64 schema_words;     // likewise for each that is in the name of a table or a column
    const GPtrArray *columns; // that are being read
    GPtrArray *found;         // for each of those, a GArray of its best StoredValues
} ValueSearch;

static void stored_value_clear(StoredValue *value) {
    g_free(value->literal);
}

static GArray *stored_values_new(void) {
    GArray *values = g_array_new(FALSE, FALSE, sizeof(StoredValue));
    g_array_set_clear_func(values, (GDestroyNotify)stored_value_clear);
    return values;
}

static guint64 words_like(const ValueSearch *search, const char *word) {
    guint64 like = 0;
    for (guint i = 0; i < search->count; i++)
        if (words_resemble(word, search->words[i]))
            like |= G_GUINT64_CONSTANT(1) << i;
    return like;
}

static int compare_values(const void *first, const void *second) {
    const StoredValue *a = first;
    const StoredValue *b = second;
    if (a->is_quoted != b->is_quoted)
        return b->is_quoted - a->is_quoted;
    return a->letters != b->letters ? (int)b->letters - (int)a->letters
                                    : (int)strlen(a->literal) - (int)strlen(b->literal);
}

// Chinese, Japanese and Thai put no space between words.
static bool stands_unspaced_in(const char *question, const char *text) {
    return (guchar)*text >= 0xE0 && g_utf8_validate(text, -1, NULL) &&
           g_utf8_strlen(text, -1) > 1 && strstr(question, text);
}

// Has no `letters` if the value does not count.
static StoredValue match_value(const ValueSearch *search, const char *text) {
    enum { FEWEST_LETTERS = 4, LARGEST_EXCESS = 8 };
    StoredValue value = {.is_quoted = true};
    if (stands_unspaced_in(search->question, text))
        return (StoredValue){.letters = (guint)strlen(text), .is_quoted = true};
    g_auto(GStrv) words = words_of_text(text);
    guint telling = 0; // letters of words that are in no name
    bool has_letter = false;
    for (char **word = words; *word; word++) {
        guint64 like = words_like(search, *word);
        guint letters = like & ~search->fillers & ~value.words ? (guint)strlen(*word) : 0;
        has_letter |= letters && (*word)[strspn(*word, G_CSET_DIGITS)];
        value.is_quoted &= like != 0;
        value.words |= like;
        value.letters += letters;
        telling += like & search->schema_words ? 0 : letters;
    }
    bool is_code = !has_letter && *text == '0' && value.is_quoted && !words[1];
    bool counts = value.is_quoted ? (has_letter && value.letters > 1) || is_code
                                  : has_letter && telling >= FEWEST_LETTERS &&
                                        (size_t)value.letters * LARGEST_EXCESS >= strlen(text);
    return counts ? value : (StoredValue){0};
}

static void keep_if_among_best(GArray *best, StoredValue value) {
    for (guint i = 0; i < best->len; i++) {
        if (g_str_equal(g_array_index(best, StoredValue, i).literal, value.literal)) {
            stored_value_clear(&value);
            return;
        }
    }
    g_array_append_val(best, value);
    g_array_sort(best, compare_values);
    g_array_set_size(best, MIN(best->len, MOST_OF_A_COLUMN));
}

// A value is shown exactly as it is stored, spaces and all, or a filter on it would find nothing.
static char *exact_literal(const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "'", "''", 0);
    return g_strconcat("'", escaped->str, "'", NULL);
}

static bool match_row(void *payload, const SqlValue *values, int width) {
    ValueSearch *search = payload;
    for (int i = 0; i < width; i++) {
        const char *text = values[i].text;
        if (values[i].type != SQL_TEXT || !*text || values[i].length > LONGEST_VALUE)
            continue;
        StoredValue value = match_value(search, text);
        if (!value.letters || strpbrk(text, "\r\n") || !g_utf8_validate(text, -1, NULL))
            continue;
        value.column = search->columns->pdata[i];
        value.literal = exact_literal(text);
        keep_if_among_best(search->found->pdata[i], value);
    }
    return true;
}

static GPtrArray *columns_of_text(const SqlTable *table) {
    GPtrArray *columns = g_ptr_array_new();
    for (guint i = 0; table->is_sampled && i < table->columns->len; i++) {
        SqlColumn *column = table->columns->pdata[i];
        if (column->holds == HOLDS_TEXT && !column->is_secret)
            g_ptr_array_add(columns, column);
    }
    return columns;
}

static void search_table(ValueSearch *search, const SqlTable *table, guint cells,
                         SqlConnection *connection, GArray *all) {
    g_autoptr(GPtrArray) columns = columns_of_text(table);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (!columns->len)
        return;
    while (found->len < columns->len)
        g_ptr_array_add(found, stored_values_new());
    search->columns = columns;
    search->found = found;
    table_read_columns(table, columns, cells / columns->len, connection, match_row, search);
    for (guint i = 0; i < found->len; i++) {
        GArray *best = found->pdata[i];
        for (guint j = 0; j < best->len; j++) {
            StoredValue value = g_array_index(best, StoredValue, j);
            if (secrets_looks_like_credential(value.literal))
                continue;
            value.literal = g_strdup(value.literal);
            g_array_append_val(all, value);
        }
    }
}

static void note_name(ValueSearch *search, const char *name) {
    g_auto(GStrv) words = words_of_name(name);
    for (char **word = words; *word; word++)
        search->schema_words |= words_like(search, *word);
}

// A value goes if a better one accounts for its words, unless the question holds all of both and
// they have the same words: the model must then choose between their columns.
static void drop_outshone(GArray *values, guint64 fillers) {
    for (guint i = values->len; i-- > 0;) {
        const StoredValue *value = &g_array_index(values, StoredValue, i);
        guint64 own = value->words & ~fillers;
        bool is_outshone = false;
        for (const StoredValue *better = (StoredValue *)values->data; better < value; better++) {
            guint64 theirs = better->words & ~fillers;
            is_outshone |=
                own && !(own & ~theirs) && (own != theirs || better->is_quoted != value->is_quoted);
        }
        if (is_outshone)
            g_array_remove_index(values, i);
    }
}

GArray *stored_values_find(const GPtrArray *tables, const char *question,
                           SqlConnection *connection) {
    g_auto(GStrv) words = words_of_text(question);
    ValueSearch search = {question, words, MIN(g_strv_length(words), MOST_WORDS)};
    for (guint i = 0; i < search.count; i++)
        search.fillers |= (guint64)word_is_filler(words[i]) << i;
    guint large = 0; // tables, which share the cells
    for (guint i = 0; i < tables->len; i++) {
        SqlTable *table = tables->pdata[i];
        table_sample(table, connection);
        large += table->is_sampled && !table->is_read_whole;
        note_name(&search, table->name);
        for (guint j = 0; j < table->columns->len; j++)
            note_name(&search, ((SqlColumn *)table->columns->pdata[j])->name);
    }
    GArray *values = stored_values_new();
    for (guint i = 0; i < tables->len; i++) {
        const SqlTable *table = tables->pdata[i];
        search_table(&search, table,
                     LIMIT_SQL_SEARCHED_CELLS / (table->is_read_whole ? 1 : MAX(large, 1)),
                     connection, values);
    }
    g_array_sort(values, compare_values);
    drop_outshone(values, search.fillers);
    return g_array_set_size(values, MIN(values->len, MOST_VALUES));
}
