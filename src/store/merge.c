#include "store/database.h"

static bool copy_all(Store *store, gint64 *runs, GError **error) {
    static const char *const copies[] = {
        "INSERT OR IGNORE INTO main.uses SELECT key, theirs.run FROM other.entries AS theirs"
        " JOIN main.entries AS ours USING (key, position) WHERE theirs.run != ours.run",
        "INSERT OR IGNORE INTO main.entries SELECT * FROM other.entries",
        "INSERT OR IGNORE INTO main.uses SELECT * FROM other.uses",
        "INSERT OR IGNORE INTO main.models SELECT * FROM other.models",
        // A run that was still going at the last merge gets its end.
        "INSERT INTO main.runs SELECT * FROM other.runs WHERE true ORDER BY rowid"
        " ON CONFLICT (id) DO UPDATE SET ended = excluded.ended, result = excluded.result,"
        " graph = excluded.graph WHERE ended ISNULL AND excluded.ended NOTNULL",
    };
    // Not IMMEDIATE, which would lock the other store too.
    bool succeeded = database_execute(store, "BEGIN", NULL, error);
    for (size_t i = 0; succeeded && i < G_N_ELEMENTS(copies); i++)
        succeeded = database_execute(store, copies[i], NULL, error);
    *runs = sqlite3_changes(store->connection);
    return database_end(store, succeeded, error);
}

bool store_merge(Store *store, const char *path, gint64 *runs, GError **error) {
    g_autoptr(Store) other = store_open(path, false, error); // checks its format
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    HOLDING(&store->monitor);
    if (!other || !database_execute(store, "ATTACH ? AS other", VALUES(absolute), error))
        return false;
    bool succeeded = copy_all(store, runs, error);
    g_prefix_error(error, "merging %s: ", path);
    database_execute(store, "DETACH other", NULL, NULL);
    return succeeded;
}
