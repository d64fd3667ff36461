#include "kinds/sql/schema_text.h"

static void append_names(GString *text, const GPtrArray *columns, guint most) {
    g_string_append_c(text, '(');
    for (guint i = 0; i < MIN(columns->len, most); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               ((SqlColumn *)columns->pdata[i])->spelt);
    g_string_append(text, columns->len > most ? ", ...)" : ")");
}

static void append_reference(GString *text, const SqlJoin *key) {
    g_string_append_printf(text, " REFERENCES %s", join_target(key)->spelt);
    append_names(text, key->to, G_MAXUINT);
}

static void append_column(GString *text, const SqlColumn *column, const GPtrArray *foreign_keys,
                          bool is_whole_key, bool with_samples) {
    g_string_append_printf(text, "  %s%s%s%s", column->spelt, *column->type ? " " : "",
                           column->type, is_whole_key ? " PRIMARY KEY" : "");
    for (guint i = 0; i < foreign_keys->len; i++) {
        const SqlJoin *key = foreign_keys->pdata[i];
        if (key->from->len == 1 && key->from->pdata[0] == column)
            append_reference(text, key);
    }
    g_string_append_c(text, ',');
    if (column->remark)
        g_string_append_printf(text, " -- %s", column->remark);
    for (guint i = 0; with_samples && i < column->samples->len; i++)
        g_string_append_printf(text, "%s%s",
                               i                ? ", "
                               : column->remark ? "; e.g. "
                                                : " -- e.g. ",
                               (char *)column->samples->pdata[i]);
    g_string_append_c(text, '\n');
}

void schema_append_table(GString *text, const SqlSchema *schema, const SqlTable *table,
                         const GPtrArray *columns, bool with_samples) {
    g_autoptr(GPtrArray) primary_key = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++)
        if (((SqlColumn *)table->columns->pdata[i])->is_key)
            g_ptr_array_add(primary_key, table->columns->pdata[i]);
    g_autoptr(GPtrArray) foreign_keys = g_ptr_array_new();
    for (guint i = 0; i < schema->foreign_keys->len; i++)
        if (join_source(schema->foreign_keys->pdata[i]) == table)
            g_ptr_array_add(foreign_keys, schema->foreign_keys->pdata[i]);
    g_string_append_printf(text, "CREATE %s %s (\n", table->is_view ? "VIEW" : "TABLE",
                           table->spelt);
    for (guint i = 0; i < table->columns->len; i++) {
        const SqlColumn *column = table->columns->pdata[i];
        if (!columns || g_ptr_array_find((GPtrArray *)columns, column, NULL))
            append_column(text, column, foreign_keys, column->is_key && primary_key->len == 1,
                          with_samples);
    }
    if (primary_key->len > 1) {
        append_names(g_string_append(text, "  PRIMARY KEY "), primary_key, G_MAXUINT);
        g_string_append(text, ",\n");
    }
    for (guint i = 0; i < foreign_keys->len; i++) {
        const SqlJoin *key = foreign_keys->pdata[i];
        if (key->from->len == 1)
            continue;
        append_names(g_string_append(text, "  FOREIGN KEY "), key->from, G_MAXUINT);
        append_reference(text, key);
        g_string_append(text, ",\n");
    }
    g_string_append(text, ");\n");
}

void schema_append_outline(GString *text, const SqlTable *table, guint most_columns) {
    g_string_append(text, table->spelt);
    if (most_columns)
        append_names(text, table->columns, most_columns);
    g_string_append_c(text, '\n');
}
