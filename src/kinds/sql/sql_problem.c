#include "kinds/sql/sql_problem.h"

#include "base/error.h"
#include "base/text.h"
#include "kinds/sql/schema_text.h"

#include <string.h>

static void sql_problem_free(SqlProblem *state) {
    g_clear_pointer(&state->values, g_array_unref);
    g_clear_pointer(&state->shown, g_ptr_array_unref);
    g_clear_pointer(&state->tables, g_ptr_array_unref);
    g_clear_pointer(&state->schema, sql_schema_free);
    g_clear_pointer(&state->database, sql_database_free);
    g_free(state->overview);
    g_free(state->view);
    g_free(state);
}

SqlProblem *sql_problem_of(const Problem *problem) {
    return (problem->whole ? problem->whole : problem)->state;
}

static bool may_go_on(void *calls, GError **error) {
    return scheduler_may_go_on(calls, error);
}

QueryLimits sql_problem_limits(const Problem *problem, CallScheduler *calls) {
    return (QueryLimits){problem->task->checks.timeout, calls ? may_go_on : NULL, calls};
}

char *sql_problem_question(const Problem *problem) {
    g_auto(GStrv) names = task_field_names(problem->task);
    enum { MOST_CHARACTERS = 2000 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (json_text_at(problem->fields, *name) &&
            !text_has_word("database tables notation", *name))
            g_string_append_printf(text, "%s%s", text->len ? "\n" : "",
                                   json_text_at(problem->fields, *name));
    return text_excerpt(text->str, MOST_CHARACTERS);
}

char *sql_problem_heading(const Problem *problem) {
    g_autofree char *phrase =
        prompt_text(problem, task_prompt(problem->task, sql_problem_of(problem)->engine->prompt));
    return g_strconcat(g_strchomp(phrase), "\n", NULL);
}

void sql_problem_append_tables(GString *text, const SqlProblem *state, const GPtrArray *tables) {
    for (guint i = 0; i < state->tables->len; i++)
        if (tables == state->tables ||
            g_ptr_array_find((GPtrArray *)tables, state->tables->pdata[i], NULL))
            schema_append_table(text, state->schema, state->tables->pdata[i], NULL, true);
}

// A JSON list, or texts with commas or line ends between them.
static GPtrArray *items_of(const Problem *problem, const char *field) {
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) list = problem_field_as_json(problem, field);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        g_ptr_array_add(items, json_is_string(item) ? g_strdup(json_string_value(item))
                                                    : json_to_text(item, JSON_ENCODE_ANY));
    }
    const char *text = json_is_array(list) ? NULL : json_text_at(problem->fields, field);
    g_auto(GStrv) pieces = g_strsplit_set(text ? text : "", ",\n", -1);
    for (char **piece = pieces; *piece; piece++)
        if (*g_strstrip(*piece))
            g_ptr_array_add(items, g_strdup(*piece));
    return items;
}

static bool read_notation(const Problem *problem, CellNotation *notation, GError **error) {
    static const char *const words[] = {"decimal-point", "decimal-comma", "day-first",
                                        "month-first",   "year-first",    NULL};
    *notation = (CellNotation){UNSETTLED, UNSETTLED};
    g_autoptr(GPtrArray) items = items_of(problem, "notation");
    for (guint i = 0; i < items->len; i++) {
        int index = text_index(items->pdata[i], words);
        if (index < 0)
            return fail_unknown(error, "notation", items->pdata[i], words);
        if (index == 2 * WAYS)
            notation->has_year_first = true;
        else
            *(index < WAYS ? &notation->decimal_mark : &notation->date_order) = index % WAYS;
    }
    return true;
}

// A name may have the wildcards * and ?.
static bool mark_named(const SqlSchema *schema, const char *name, bool *is_named) {
    const SqlTable *exact = schema_find_table(schema, name);
    g_autofree char *pattern = g_utf8_casefold(name, -1);
    bool is_found = false;
    for (guint i = 0; i < schema->tables->len; i++) {
        const SqlTable *table = schema->tables->pdata[i];
        g_autofree char *folded = g_utf8_casefold(table->name, -1);
        if (exact ? table == exact : g_pattern_match_simple(pattern, folded))
            is_found = is_named[i] = true;
    }
    return is_found;
}

static bool fail_unknown_table(const SqlSchema *schema, const char *name, GError **error) {
    enum { LONGEST_NAME = 200 };
    g_autofree const char **names = g_new0(const char *, schema->tables->len + 1);
    for (guint i = 0; i < schema->tables->len; i++)
        names[i] = ((SqlTable *)schema->tables->pdata[i])->name;
    g_autofree char *excerpt = text_excerpt(name, LONGEST_NAME);
    return fail_unknown(error, "table", excerpt, names);
}

static bool find_tables(SqlProblem *state, const Problem *problem, GError **error) {
    enum { MOST_BYTES = 16 << 10 };
    const SqlSchema *schema = state->schema;
    if (!schema->tables->len)
        return fail(error, ERROR_USAGE,
                    "the database %s has no tables; check that it is the right one",
                    state->database->location);
    if (json_string_length(json_object_get(problem->fields, "tables")) > MOST_BYTES)
        return fail(error, ERROR_USAGE,
                    "the field 'tables' is larger than the limit of %d KiB; use * in its names",
                    MOST_BYTES >> 10);
    g_autoptr(GPtrArray) names = items_of(problem, "tables");
    g_autofree bool *is_named = g_new0(bool, schema->tables->len);
    for (guint i = 0; i < names->len; i++) {
        if (mark_named(schema, names->pdata[i], is_named))
            continue;
        g_auto(GStrv) words = g_strsplit(names->pdata[i], " ", -1);
        for (char **word = words; *word; word++)
            if (**word && !mark_named(schema, *word, is_named))
                return fail_unknown_table(schema, names->pdata[i], error);
    }
    state->tables = g_ptr_array_new();
    for (guint i = 0; i < schema->tables->len; i++)
        if (is_named[i] || !names->len)
            g_ptr_array_add(state->tables, schema->tables->pdata[i]);
    return true;
}

static void add_import_remarks(const SqlSchema *schema, const Import *import) {
    for (guint i = 0; import && i < import->tables->len; i++) {
        const ImportedTable *imported = import->tables->pdata[i];
        const SqlTable *table = schema_find_table(schema, imported->name);
        for (guint j = 0; table && imported->columns[j]; j++)
            ((SqlColumn *)table->columns->pdata[j])->remark = g_strdup(imported->plans[j].remark);
    }
}

// No prompt shows all of a large schema, so only the tables that a search looks at are sampled.
static char *overview_of(SqlProblem *state, const Problem *problem, SqlConnection *connection) {
    enum { MOST_COLUMNS = 600, OUTLINED_COLUMNS = 12 };
    guint columns = 0;
    for (guint i = 0; i < state->tables->len; i++)
        columns += ((SqlTable *)state->tables->pdata[i])->columns->len;
    state->is_large = columns > MOST_COLUMNS;
    g_autofree char *heading = sql_problem_heading(problem);
    GString *text = g_string_new(heading);
    for (guint i = 0; i < state->tables->len; i++) {
        if (state->is_large)
            schema_append_outline(text, state->tables->pdata[i], OUTLINED_COLUMNS);
        else
            table_sample(state->tables->pdata[i], connection);
    }
    if (!state->is_large)
        sql_problem_append_tables(text, state, state->tables);
    return g_strchomp(g_string_free(text, FALSE));
}

static bool read_database(SqlProblem *state, const Problem *problem, GError **error) {
    enum { LEAST_SECONDS = 30 }; // for each of Reckon's own statements
    const char *location = json_text_at(problem->fields, "database");
    CellNotation notation;
    if (!read_notation(problem, &notation, error) ||
        !(state->database = sql_database_open(location ? location : "", problem->password, notation,
                                              problem->task->state, error)))
        return false;
    QueryLimits limits = {MAX(problem->task->checks.timeout, LEAST_SECONDS)};
    g_autoptr(SqlConnection) connection =
        sql_database_connect(state->database, &limits, false, error);
    if (!connection)
        return false;
    state->engine = connection->engine;
    if ((state->schema = schema_read(connection)) && find_tables(state, problem, error)) {
        add_import_remarks(state->schema, state->database->import);
        state->overview = overview_of(state, problem, connection);
    }
    if (!connection->failure)
        return state->overview;
    g_propagate_error(error, g_steal_pointer(&connection->failure));
    return false;
}

char *sql_problem_describe(Problem *problem, GError **error) {
    if (!sql_problem_of(problem)) {
        problem_set_state(problem, g_new0(SqlProblem, 1), (GDestroyNotify)sql_problem_free);
        if (!read_database(problem->state, problem, error)) {
            problem_set_state(problem, NULL, NULL);
            return NULL;
        }
    }
    return g_strdup(sql_problem_of(problem)->overview);
}
