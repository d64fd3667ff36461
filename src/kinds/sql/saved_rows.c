// Writes a query's whole result beside its place, and moves it there once it is complete.
#include "base/error.h"
#include "kinds/sql/query.h"
#include "read/table/table_writer.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

typedef struct {
    SqlConnection *connection;
    const char *path;
    TableWriter *writer; // NULL until the names of the columns are known
    GError **error;
} RowSaving;

// A JSON line needs a key for each, so a second "name" becomes "name_2".
static bool open_writer(RowSaving *saving) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(saving->connection->columns); i++) {
        const char *given = json_string_value(json_array_get(saving->connection->columns, i));
        char *name = g_strdup(given ? given : "");
        for (guint n = 2; g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL); n++) {
            g_free(name);
            name = g_strdup_printf("%s_%u", given ? given : "", n);
        }
        g_ptr_array_add(names, name);
    }
    g_ptr_array_add(names, NULL);
    saving->writer = table_writer_open(saving->path, (char **)names->pdata, saving->error);
    return saving->writer;
}

// Bytes are written in hex, as PostgreSQL gives them. A real keeps the digits that its engine
// spells, so that a sum shows none of the noise of binary fractions.
static json_t *whole_cell(const SqlValue *value) {
    if (value->type == SQL_NULL)
        return json_null();
    if (value->type == SQL_INTEGER)
        return json_integer(value->integer);
    if (value->type == SQL_REAL && isfinite(value->real))
        return json_real(g_ascii_strtod(value->text, NULL));
    if (value->type != SQL_BLOB || g_str_has_prefix(value->text, "\\x"))
        return json_text_or_null(value->text);
    g_autoptr(GString) hex = g_string_new("\\x");
    for (int i = 0; i < value->length; i++)
        g_string_append_printf(hex, "%02x", (guchar)value->text[i]);
    return json_string(hex->str);
}

static bool save_row(void *payload, const SqlValue *values, int width) {
    RowSaving *saving = payload;
    g_autoptr(json_t) cells = json_array();
    for (int i = 0; i < width; i++)
        json_array_append_new(cells, whole_cell(&values[i]));
    return (saving->writer || open_writer(saving)) &&
           table_writer_add(saving->writer, cells, saving->error);
}

bool sql_save_rows(const SqlDatabase *database, const char *query, const QueryLimits *limits,
                   const char *path, GError **error) {
    g_autoptr(SqlConnection) connection = sql_database_connect(database, limits, false, error);
    if (!connection)
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *draft = g_strdup_printf("%s/.%08x-%s", folder, g_random_int(), name);
    RowSaving saving = {connection, draft, .error = error};
    connection->engine->confine(connection);
    bool is_read = sql_read(connection, query, save_row, &saving) &&
                   !connection->engine->was_disturbed(connection);
    g_autofree char *reason = is_read ? NULL : sql_explain_failure(connection);
    if (reason && !*error)
        fail(error, ERROR_CHECK, "the rows were not saved: %s", reason);
    if (is_read && (saving.writer || open_writer(&saving)))
        table_writer_flush(saving.writer, error);
    g_clear_pointer(&saving.writer, table_writer_free);
    if (!*error && g_rename(draft, path) != 0)
        fail(error, ERROR_USAGE, "cannot write %s: %s", path, file_error_text(errno));
    if (*error)
        g_unlink(draft);
    return !*error;
}
