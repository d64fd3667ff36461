#include "base/error.h"
#include "base/text.h"
#include "store/database.h"

bool store_put_run(Store *store, const StoredRun *run, GError **error) {
    g_autofree char *result = json_to_text(run->result, JSON_RESULT_PRECISION);

    g_autofree char *now = text_from_number((double)g_get_real_time() / G_USEC_PER_SEC);
    HOLDING(&store->monitor);
    if (!database_begin(store, error))
        return false;
    bool succeeded = database_execute(
        store,
        "INSERT INTO runs VALUES (?1, ?2, iif(?3 = 'ended', ?2, NULL), ?4, ?5)"
        " ON CONFLICT (id) DO UPDATE SET ended = excluded.ended, result = ?4, graph = ?5",
        VALUES(run->id, now, run->has_ended ? "ended" : "", result, run->graph), error);
    for (guint i = 0; succeeded && run->keys && i < run->keys->len; i++)
        succeeded = database_note_use(store, run->id, run->keys->pdata[i], error);
    return database_end(store, succeeded, error);
}

// The columns are the result, its start and, where asked for, its graph.
static bool read_run(const char *const *columns, void *runs) {
    g_autoptr(json_t) run = json_loads(columns[0], 0, NULL);
    g_autoptr(json_t) graph = json_loads(columns[2] ? columns[2] : "{}", 0, NULL);
    if (!json_is_object(run) || json_object_update(run, graph) != 0)
        return false;
    json_object_set_new(run, "started", json_integer(g_ascii_strtoll(columns[1], NULL, 10)));
    return json_array_append(runs, run) == 0;
}

json_t *store_list_runs(Store *store, guint skipped, guint most, GError **error) {
    g_autofree char *offset = text_from_number(skipped);
    g_autofree char *limit = text_from_number(most);
    HOLDING(&store->monitor);
    g_autoptr(json_t) runs = json_array();
    if (!database_query(store,
                        "SELECT result, started FROM runs ORDER BY rowid DESC LIMIT ? OFFSET ?",
                        VALUES(limit, offset), read_run, runs, error))
        return NULL;
    return g_steal_pointer(&runs);
}

json_t *store_get_run(Store *store, const char *id, GError **error) {
    HOLDING(&store->monitor);
    g_autoptr(json_t) runs = json_array();
    if (!database_query(store, "SELECT result, started, graph FROM runs WHERE id = ?", VALUES(id),
                        read_run, runs, error))
        return NULL;
    if (!json_array_size(runs))
        fail(error, ERROR_USAGE, "run %s has just been deleted", id);
    return json_incref(json_array_get(runs, 0));
}

static bool read_id(const char *const *columns, void *ids) {
    g_ptr_array_add(ids, g_strdup(columns[0]));
    return columns[0] != NULL;
}

char *store_find_run(Store *store, const char *prefix, GError **error) {
    const char *sql =
        prefix ? "SELECT id FROM runs WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2"
               : "SELECT id FROM runs WHERE ended NOTNULL ORDER BY ended DESC LIMIT 1";
    HOLDING(&store->monitor);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    if (!database_query(store, sql, VALUES(prefix), read_id, ids, error))
        return NULL;
    if (ids->len == 1)
        return g_ptr_array_steal_index(ids, 0);
    if (prefix)
        fail(error, ERROR_USAGE, "%s run in %s starts with '%s'; `reckon runs` lists them",
             ids->len ? "more than one" : "no", store->path, prefix);
    else
        fail(error, ERROR_USAGE, "%s holds no finished run", store->path);
    return NULL;
}

bool store_delete_runs(Store *store, char *const *ids, GError **error) {
    static const char *const sweep[] = {
        "DELETE FROM uses WHERE run NOT IN (SELECT id FROM runs)",
        ("DELETE FROM entries WHERE run NOT IN (SELECT id FROM runs)"
         " AND NOT EXISTS (SELECT 1 FROM uses WHERE uses.key = entries.key)"),
        "PRAGMA incremental_vacuum",
    };
    HOLDING(&store->monitor);
    if (!database_begin(store, error))
        return false;
    bool succeeded = ids || database_execute(store, "DELETE FROM runs", NULL, error);
    for (; succeeded && ids && *ids; ids++)
        succeeded = database_execute(store, "DELETE FROM runs WHERE id = ?", VALUES(*ids), error);
    for (size_t i = 0; succeeded && i < G_N_ELEMENTS(sweep); i++)
        succeeded = database_execute(store, sweep[i], NULL, error);
    return database_end(store, succeeded, error) &&
           database_execute(store, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, error);
}
