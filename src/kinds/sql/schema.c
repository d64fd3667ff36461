#include "kinds/sql/schema.h"

#include "base/secrets/secrets.h"

enum { VALUES_SHOWN = 3, CATEGORIES_SHOWN = 8, VALUE_CHARACTERS = 40, ROWS_SAMPLED = 1000 };

static void column_free(SqlColumn *column) {
    g_free(column->name);
    g_free(column->spelt);
    g_free(column->type);
    g_free(column->remark);
    g_ptr_array_unref(column->samples);
    g_hash_table_unref(column->hashes);
    g_free(column);
}

static void table_free(SqlTable *table) {
    g_free(table->name);
    g_free(table->spelt);
    g_ptr_array_unref(table->columns);
    g_free(table);
}

SqlJoin *join_new(SqlColumn *from, SqlColumn *to) {
    SqlJoin *join = g_new(SqlJoin, 1);
    *join = (SqlJoin){g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(join->from, from);
    g_ptr_array_add(join->to, to);
    return join;
}

void join_free(SqlJoin *join) {
    g_ptr_array_unref(join->from);
    g_ptr_array_unref(join->to);
    g_free(join);
}

SqlTable *join_source(const SqlJoin *join) {
    return ((SqlColumn *)join->from->pdata[0])->table;
}

SqlTable *join_target(const SqlJoin *join) {
    return ((SqlColumn *)join->to->pdata[0])->table;
}

SqlSchema *schema_read(SqlConnection *connection) {
    g_autoptr(SqlSchema) schema = g_new0(SqlSchema, 1);
    schema->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    schema->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    schema->foreign_keys = g_ptr_array_new_with_free_func((GDestroyNotify)join_free);
    return connection->engine->read_schema(connection, schema) ? g_steal_pointer(&schema) : NULL;
}

void sql_schema_free(SqlSchema *schema) {
    g_ptr_array_unref(schema->foreign_keys);
    g_hash_table_unref(schema->by_name);
    g_ptr_array_unref(schema->tables);
    g_free(schema);
}

SqlTable *schema_add_table(SqlSchema *schema, const char *name, const char *spelt, bool is_view) {
    SqlTable *table = g_new(SqlTable, 1);
    *table = (SqlTable){g_utf8_make_valid(name, -1), g_utf8_make_valid(spelt, -1),
                        g_ptr_array_new_with_free_func((GDestroyNotify)column_free),
                        schema->tables->len, is_view};
    g_ptr_array_add(schema->tables, table);
    g_hash_table_insert(schema->by_name, table->name, table);
    return table;
}

SqlColumn *schema_add_column(SqlTable *table, const char *name, const char *spelt,
                             const char *type) {
    SqlColumn *column = g_new(SqlColumn, 1);
    *column = (SqlColumn){table,
                          g_utf8_make_valid(name, -1),
                          g_utf8_make_valid(spelt, -1),
                          g_utf8_make_valid(type, -1),
                          .samples = g_ptr_array_new_with_free_func(g_free),
                          .hashes = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(table->columns, column);
    return column;
}

SqlTable *schema_find_table(const SqlSchema *schema, const char *name) {
    SqlTable *found = g_hash_table_lookup(schema->by_name, name);
    for (guint i = 0; !found && i < schema->tables->len; i++) {
        SqlTable *table = schema->tables->pdata[i];
        if (!g_ascii_strcasecmp(table->name, name) || !g_ascii_strcasecmp(table->spelt, name))
            found = table;
    }
    return found;
}

SqlColumn *table_find_column(const SqlTable *table, const char *name) {
    for (guint i = 0; table && i < table->columns->len; i++) {
        SqlColumn *column = table->columns->pdata[i];
        if (g_ascii_strcasecmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

// Part of a key would join the wrong rows, so a key with any absent column is dropped whole.
void schema_add_reference(SqlSchema *schema, SqlReference reference) {
    GPtrArray *keys = schema->foreign_keys;
    if (reference.place && schema->has_broken_key)
        return;
    SqlColumn *from =
        table_find_column(schema_find_table(schema, reference.table), reference.column);
    SqlColumn *to = table_find_column(schema_find_table(schema, reference.target_table),
                                      reference.target_column);
    schema->has_broken_key = !from || !to;
    if (schema->has_broken_key && reference.place) {
        g_ptr_array_remove_index(keys, keys->len - 1);
    } else if (reference.place) {
        SqlJoin *key = keys->pdata[keys->len - 1];
        g_ptr_array_add(key->from, from);
        g_ptr_array_add(key->to, to);
    } else if (!schema->has_broken_key) {
        g_ptr_array_add(keys, join_new(from, to));
    }
}

bool table_read_columns(const SqlTable *table, const GPtrArray *columns, guint rows,
                        SqlConnection *connection, SqlRowVisitor *visit, void *payload) {
    g_autoptr(GString) query = g_string_new("SELECT ");
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *excerpt = connection->engine->excerpt_of(columns->pdata[i]);
        g_string_append_printf(query, "%s%s", i ? ", " : "", excerpt);
    }
    g_string_append_printf(query, " FROM %s LIMIT %u", table->spelt, rows);
    return sql_read(connection, query->str, visit, payload);
}

typedef struct {
    SqlTable *table;
    guint rows;
    bool *names_settings;    // for each column, whether it is named as the names of settings are
    bool has_secret_setting; // one of those names a credential
} TableSample;

static bool take_sample(void *payload, const SqlValue *values, int width) {
    TableSample *sample = payload;
    sample->rows++;
    for (int i = 0; i < width; i++) {
        SqlColumn *column = sample->table->columns->pdata[i];
        if (values[i].type == SQL_NULL ||
            !g_hash_table_add(column->hashes, GUINT_TO_POINTER(g_str_hash(values[i].text))))
            continue;
        if (sample->names_settings[i]) {
            g_autofree char *name = g_strndup(values[i].text, VALUE_CHARACTERS * 2UL);
            sample->has_secret_setting |= secrets_is_credential_variable(name);
        }
        if (column->samples->len < CATEGORIES_SHOWN) {
            column->is_secret |= secrets_looks_like_credential(values[i].text);
            g_ptr_array_add(column->samples, sql_value_literal(&values[i], VALUE_CHARACTERS));
        }
    }
    return true;
}

// A column of a few texts that repeat, such as a status, keeps all of them. In a table of settings,
// what a value is depends on the name in its row.
void table_sample(SqlTable *table, SqlConnection *connection) {
    if (table->is_sampled || table->is_view)
        return;
    table->is_sampled = true;
    g_autofree bool *names_settings = g_new(bool, table->columns->len);
    for (guint i = 0; i < table->columns->len; i++)
        names_settings[i] = secrets_is_setting_name(((SqlColumn *)table->columns->pdata[i])->name);
    TableSample sample = {table, .names_settings = names_settings};
    table->is_read_whole =
        table_read_columns(table, table->columns, ROWS_SAMPLED, connection, take_sample, &sample) &&
        sample.rows < ROWS_SAMPLED;
    for (guint i = 0; i < table->columns->len; i++) {
        SqlColumn *column = table->columns->pdata[i];
        guint distinct = g_hash_table_size(column->hashes);
        bool has_categories = column->holds == HOLDS_TEXT && distinct <= CATEGORIES_SHOWN &&
                              2 * distinct <= sample.rows;
        column->is_secret |= secrets_is_credential_column(table->name, column->name) ||
                             (sample.has_secret_setting && secrets_is_setting_value(column->name));
        guint kept = column->is_secret ? 0 : has_categories ? CATEGORIES_SHOWN : VALUES_SHOWN;
        g_ptr_array_set_size(column->samples, (int)MIN(column->samples->len, kept));
    }
}
