#include "kinds/sql/database.h"

#include "base/error.h"
#include "base/file.h"
#include "base/url.h"
#include "kinds/sql/postgres.h"
#include "kinds/sql/sqlite.h"

SqlDatabase *sql_database_open(const char *location, const char *password, CellNotation notation,
                               ImportCache *cache, GError **error) {
    g_autoptr(SqlDatabase) database = g_new(SqlDatabase, 1);
    *database = (SqlDatabase){g_strdup(location), g_strdup(password)};
    if (postgres_is_url(location))
        return g_steal_pointer(&database);
    if (url_has_scheme(location)) {
        fail(error, ERROR_USAGE,
             "cannot read %.200s: a database is a file, a folder or a postgresql:// URL", location);
        return NULL;
    }
    if (import_accepts(location) &&
        !(database->import = import_open(cache, location, notation, error)))
        return NULL;
    return g_steal_pointer(&database);
}

void sql_database_free(SqlDatabase *database) {
    g_clear_pointer(&database->import, import_unref);
    g_free(database->location);
    g_free(database->password);
    g_free(database);
}

SqlConnection *sql_database_connect(const SqlDatabase *database, const QueryLimits *limits,
                                    bool must_lock, GError **error) {
    const Import *import = database->import;
    SqlConnection *connection = import ? sqlite_open_image(import->image, import->size, error)
                                : postgres_is_url(database->location)
                                    ? postgres_open(database->location, database->password, error)
                                    : sqlite_open_file(database->location, must_lock, error);
    if (connection)
        connection->limits = *limits;
    return connection;
}

bool sql_database_has_file(const SqlDatabase *database, const char *path) {
    for (guint i = 0; database->import && i < database->import->paths->len; i++)
        if (file_is_same(database->import->paths->pdata[i], path))
            return true;
    return file_is_same(database->location, path);
}
