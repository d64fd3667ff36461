// A small model often knows which columns it wants, but not where they are. Each SELECT that reads
// only tables is mended by itself. A join on a column that is not there is replaced by the schema's
// own path. Any other such column is taken from the nearest table that has it, which is joined.
#include "kinds/sql/missing_joins.h"

#include "kinds/sql/joins.h"
#include "kinds/sql/tokens.h"

#include <sqlite3.h>
#include <string.h>

#define AFTER_FROM "where group order having limit window union except intersect"

typedef struct {
    SqlTable *table;
    char *name;                   // by which the query knows it
    const SqlToken *first, *last; // with its alias; NULL where it has been added
} Source;

typedef struct {
    const char *from, *to;
    char *text;
} Edit;

typedef struct {
    const SqlSchema *schema;
    const GPtrArray *tables;
    const GPtrArray *joins;
    const SqlToken *tokens;
    GArray *edits;
    // Of the SELECT at hand.
    const SqlToken *select, *after_from, *end;
    GArray *sources;
    GString *added; // the joins for the end of its FROM
} Mending;

static void clear_source(void *source) {
    g_free(((Source *)source)->name);
}

static void clear_edit(void *edit) {
    g_free(((Edit *)edit)->text);
}

static Source *source_at(const Mending *mending, guint place) {
    return &g_array_index(mending->sources, Source, place);
}

static bool is_name(const SqlToken *token) {
    return token->kind == SQL_QUOTED ||
           (token->kind == SQL_WORD &&
            !sqlite3_keyword_check(token->start, (int)(token->end - token->start)));
}

static bool is_same_name(const SqlToken *token, const SqlToken *other) {
    g_autofree char *first = sql_token_name(token);
    g_autofree char *second = sql_token_name(other);
    return first && second && g_ascii_strcasecmp(first, second) == 0;
}

static SqlColumn *column_of(const SqlTable *table, const SqlToken *token) {
    g_autofree char *name = sql_token_name(token);
    return name && table ? table_find_column(table, name) : NULL;
}

static SqlTable *table_of(const Mending *mending, const SqlToken *token) {
    g_autofree char *name = sql_token_name(token);
    SqlTable *table = name ? schema_find_table(mending->schema, name) : NULL;
    return g_ptr_array_find((GPtrArray *)mending->tables, table, NULL) ? table : NULL;
}

// Returns false if it reads anything but tables.
static bool read_sources(Mending *mending) {
    const SqlToken *select = mending->select;
    const SqlToken *end = select;
    while (end->kind &&
           !(end->opener == select->opener && sql_token_is(end, "union except "
                                                                "intersect")) &&
           !(select->opener && end->opener == select->opener->opener))
        end++;
    const SqlToken *before = sql_token_find(select, "from");
    const SqlToken *after = before ? sql_token_find(before, AFTER_FROM) : NULL;
    mending->end = end;
    mending->after_from = after && after < end ? after : end;
    while (before && before < mending->after_from) {
        Source source = {table_of(mending, before + 1), .first = before + 1, .last = before + 1};
        if (!source.table || sql_token_is(before + 2, ". ("))
            return false;
        const SqlToken *alias = before + 2 + sql_token_is(before + 2, "as");
        source.last = is_name(alias) ? alias : source.last;
        source.name = g_strndup(source.last->start, (gsize)(source.last->end - source.last->start));
        g_array_append_val(mending->sources, source);
        before = sql_token_find(source.last, ", join");
    }
    return mending->sources->len > 0;
}

static const Source *source_of_table(const Mending *mending, const SqlTable *table) {
    for (guint i = 0; i < mending->sources->len; i++)
        if (source_at(mending, i)->table == table)
            return source_at(mending, i);
    return NULL;
}

static const Source *source_named(const Mending *mending, const SqlToken *token) {
    for (guint i = 0; i < mending->sources->len; i++)
        if (source_at(mending, i)->last && is_same_name(source_at(mending, i)->last, token))
            return source_at(mending, i);
    return NULL;
}

// The first that has the column. `count` gets how many do, and `written` how many of the query's.
static const Source *source_with(const Mending *mending, const SqlToken *column, guint *count,
                                 guint *written) {
    const Source *first = NULL;
    *count = *written = 0;
    for (guint i = 0; i < mending->sources->len; i++) {
        const Source *source = source_at(mending, i);
        if (!column_of(source->table, column))
            continue;
        first = first ? first : source;
        ++*count;
        *written += source->first != NULL;
    }
    return first;
}

// From the first `count` sources.
static GPtrArray *path_to(const Mending *mending, guint count, const SqlTable *table) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(tables, source_at(mending, i)->table);
    return joins_path(mending->joins, tables, table);
}

static void append_condition(GString *text, const Mending *mending, const SqlJoin *join) {
    for (guint i = 0; i < join->from->len; i++) {
        const SqlColumn *from = join->from->pdata[i];
        const SqlColumn *to = join->to->pdata[i];
        g_string_append_printf(text, " %s %s.%s = %s.%s", i ? "AND" : "ON",
                               source_of_table(mending, from->table)->name, from->spelt,
                               source_of_table(mending, to->table)->name, to->spelt);
    }
}

// Makes a source of the table at the far end of the join, and returns its name.
static const char *add_source(Mending *mending, const SqlJoin *join) {
    SqlTable *table =
        source_of_table(mending, join_source(join)) ? join_target(join) : join_source(join);
    g_array_append_val(mending->sources, ((Source){table, g_strdup(table->spelt)}));
    return table->spelt;
}

// Takes the text.
static void replace(Mending *mending, const char *from, const char *to, char *text) {
    g_array_append_val(mending->edits, ((Edit){from, to, text}));
}

// Moves past `table.column` or `column`, and notes whether it names a column that is not there.
static bool read_operand(const Mending *mending, const SqlToken **token, bool *is_absent) {
    const SqlToken *first = *token;
    if (!is_name(first))
        return false;
    const SqlToken *column = sql_token_is(first + 1, ".") ? first + 2 : first;
    if (!is_name(column) || sql_token_is(column + 1, "("))
        return false;
    const Source *source = source_named(mending, first);
    guint count, written;
    *is_absent |= column == first ? !source_with(mending, column, &count, &written)
                                  : source && !column_of(source->table, column);
    *token = column + 1;
    return true;
}

static void mend_join(Mending *mending, guint place) {
    Source source = *source_at(mending, place);
    const SqlToken *token = source.last + 1;
    bool is_absent = false;
    if (!sql_token_is(token++, "on") || !read_operand(mending, &token, &is_absent) ||
        !sql_token_is(token++, "=") || !read_operand(mending, &token, &is_absent) || !is_absent)
        return;
    g_autoptr(GPtrArray) path = path_to(mending, place, source.table);
    if (!path || !path->len)
        return;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i + 1 < path->len; i++) {
        g_string_append(text, add_source(mending, path->pdata[i]));
        append_condition(text, mending, path->pdata[i]);
        g_string_append(text, " JOIN ");
    }
    g_string_append_len(text, source.first->start, source.last->end - source.first->start);
    append_condition(text, mending, path->pdata[path->len - 1]);
    replace(mending, source.first->start, token[-1].end, g_string_free(text, FALSE));
}

// Joins `wanted` if it has the column, and else the nearest table that has.
static void reach_column(Mending *mending, const SqlToken *column, const SqlTable *wanted) {
    g_autoptr(GPtrArray) shortest = NULL;
    wanted = column_of(wanted, column) ? wanted : NULL;
    for (guint i = 0; i < mending->tables->len; i++) {
        const SqlTable *table = mending->tables->pdata[i];
        bool fits = wanted ? table == wanted : column_of(table, column) != NULL;
        g_autoptr(GPtrArray) path = fits ? path_to(mending, mending->sources->len, table) : NULL;
        if (path && (!shortest || path->len < shortest->len)) {
            g_clear_pointer(&shortest, g_ptr_array_unref);
            shortest = g_steal_pointer(&path);
        }
    }
    for (guint i = 0; shortest && i < shortest->len; i++) {
        g_string_append_printf(mending->added, " JOIN %s", add_source(mending, shortest->pdata[i]));
        append_condition(mending->added, mending, shortest->pdata[i]);
    }
}

// As mountain.altitude is for mountain.mountain_altitude.
static const SqlColumn *column_with_prefix(const SqlTable *table, const SqlToken *token) {
    g_autofree char *name = sql_token_name(token);
    g_autofree char *parted = g_strconcat(table->name, "_", name, NULL);
    g_autofree char *joined = g_strconcat(table->name, name, NULL);
    const SqlColumn *column = table_find_column(table, parted);
    return column ? column : table_find_column(table, joined);
}

// Whether the name stands somewhere in the query beside one of these words: after it, or before.
static bool stands_beside(const Mending *mending, const SqlToken *name, const char *before,
                          const char *after) {
    for (const SqlToken *token = mending->tokens + 1; token->kind; token++)
        if ((sql_token_is(token - 1, before) || sql_token_is(token + 1, after)) &&
            is_same_name(token, name))
            return true;
    return false;
}

// A subquery may name a source of the query around it.
static bool is_outer_name(const Mending *mending, const SqlToken *name) {
    for (const SqlToken *token = mending->tokens + 1; mending->select->opener && token->kind;
         token++)
        if (token->opener != mending->select->opener && !sql_token_is(token + 1, ".") &&
            is_same_name(token, name))
            return true;
    return false;
}

static void mend_qualified(Mending *mending, const SqlToken *column, bool may_edit) {
    const SqlToken *qualifier = column - 2;
    const Source *source = source_named(mending, qualifier);
    if (source ? column_of(source->table, column) != NULL : is_outer_name(mending, qualifier))
        return;
    const SqlColumn *meant = source ? column_with_prefix(source->table, column) : NULL;
    const SqlTable *named = source ? NULL : table_of(mending, qualifier);
    guint count, written;
    const Source *owner = column_of(named, column) ? source_of_table(mending, named)
                                                   : source_with(mending, column, &count, &written);
    if (!may_edit && !meant && !owner)
        reach_column(mending, column, named);
    else if (may_edit && meant)
        replace(mending, column->start, column->end, g_strdup(meant->spelt));
    else if (may_edit && owner)
        replace(mending, qualifier->start, qualifier->end, g_strdup(owner->name));
}

// Of the query's own tables, either one will do only where they are compared by this column.
static void mend_bare(Mending *mending, const SqlToken *column, bool may_edit) {
    if (stands_beside(mending, column, "as", ""))
        return;
    guint count, written;
    const Source *owner = source_with(mending, column, &count, &written);
    if (!may_edit && !owner)
        reach_column(mending, column, NULL);
    else if (may_edit && count > 1 && (written < 2 || stands_beside(mending, column, "", "=")))
        replace(mending, column->start, column->start, g_strconcat(owner->name, ".", NULL));
}

static bool is_column(const Mending *mending, const SqlToken *token) {
    for (guint i = 0; i < mending->sources->len; i++)
        if (token == source_at(mending, i)->first || token == source_at(mending, i)->last)
            return false;
    for (guint i = 0; i < mending->edits->len; i++) {
        const Edit *edit = &g_array_index(mending->edits, Edit, i);
        if (edit->from <= token->start && token->start < edit->to)
            return false;
    }
    for (const SqlToken *outer = token->opener; outer != mending->select->opener;
         outer = outer->opener)
        if (sql_token_is(outer + 1, "select with") || sql_token_is(outer - 1, "using"))
            return false;
    return is_name(token) && !sql_token_is(token + 1, "( .");
}

static void mend_select(Mending *mending) {
    if (!read_sources(mending))
        return;
    for (guint place = 1, written = mending->sources->len; place < written; place++)
        mend_join(mending, place);
    // All tables are joined first, since each may make another name ambiguous.
    for (int may_edit = 0; may_edit < 2; may_edit++)
        for (const SqlToken *token = mending->select + 1; token < mending->end; token++)
            if (is_column(mending, token))
                (sql_token_is(token - 1, ".") ? mend_qualified : mend_bare)(mending, token,
                                                                            may_edit);
    const char *end = mending->after_from[-1].end;
    replace(mending, end, end, g_strdup(mending->added->str));
}

static int compare_edits(const void *first, const void *second) {
    const Edit *one = first;
    const Edit *other = second;
    return (one->from > other->from) - (one->from < other->from);
}

char *mend_joins(const SqlSchema *schema, const GPtrArray *tables, const char *query) {
    enum { LONGEST_QUERY = 4000 }; // bytes; each name is sought in all of it
    if (strlen(query) > LONGEST_QUERY)
        return NULL;
    g_autofree SqlToken *tokens = sql_tokens(query);
    g_autoptr(GPtrArray) joins = joins_among(schema, tables);
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    g_array_set_clear_func(edits, clear_edit);
    for (const SqlToken *token = tokens + 1; token->kind; token++) {
        if (!sql_token_is(token, "select"))
            continue;
        g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
        g_autoptr(GString) added = g_string_new(NULL);
        g_array_set_clear_func(sources, clear_source);
        mend_select(&(Mending){schema, tables, joins, tokens, edits, token, .sources = sources,
                               .added = added});
    }
    g_array_sort(edits, compare_edits);
    g_autoptr(GString) mended = g_string_new(NULL);
    const char *copied = query;
    for (guint i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        if (edit->from < copied)
            continue;
        g_string_append(g_string_append_len(mended, copied, edit->from - copied), edit->text);
        copied = edit->to;
    }
    g_string_append(mended, copied);
    return g_str_equal(mended->str, query) ? NULL : g_strdup(mended->str);
}
