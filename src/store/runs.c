#include "base/error.h"
#include "base/text.h"
#include "store/shared_texts.h"

bool store_put_run(Store *store, const StoredRun *run, GError **error) {
    g_autofree char *result = json_to_text(run->result, json_precision_of(run->result));
    g_autoptr(Pieces) pieces = run->graph && run->repeats_others ? pieces_cut(run->graph) : NULL;
    const char *graph = pieces ? pieces_name(pieces) : run->graph;
    g_autofree char *now = text_from_number((double)g_get_real_time() / G_USEC_PER_SEC);
    HOLDING(&store->monitor);
    if (!database_begin(store, run->deadline, error))
        return false;
    bool succeeded = database_execute(
        store,
        "INSERT INTO runs VALUES (?1, ?2, iif(?3 = 'ended', ?2, NULL), ?4, ?5)"
        " ON CONFLICT (id) DO UPDATE SET ended = excluded.ended, result = ?4, graph = ?5",
        VALUES(run->id, now, run->has_ended ? "ended" : "", result, graph), error);
    succeeded = succeeded && (!pieces || pieces_put(store, pieces, error));
    for (guint i = 0; succeeded && run->keys && i < run->keys->len; i++)
        succeeded = database_note_use(store, run->id, run->keys->pdata[i], error);
    const char *key;
    json_t *document;
    json_object_foreach(run->shared, key, document) {
        g_autofree char *body = json_to_text(document, 0);
        succeeded =
            succeeded &&
            database_execute(store, "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)",
                             VALUES(key, STORE_SHARED_POSITION, run->id, body), error) &&
            (sqlite3_changes(store->connection) || database_note_use(store, run->id, key, error));
    }
    if (succeeded && run->digest)
        succeeded =
            database_execute(store, "INSERT OR REPLACE INTO entries VALUES (?, -1, ?, '{}')",
                             VALUES(run->digest, run->id), error);
    succeeded = database_end(store, succeeded, error);
    database_note_write(store);
    return succeeded;
}

// The columns are the result and its start.
static bool read_run(const char *const *columns, void *runs) {
    g_autoptr(json_t) run = json_loads(columns[0], 0, NULL);
    if (!json_is_object(run))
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

typedef struct {
    json_t *runs;
    gint64 cursor;
} Listing;

static bool read_listed(const char *const *columns, void *payload) {
    Listing *listing = payload;
    listing->cursor = g_ascii_strtoll(columns[2], NULL, 10);
    return read_run(columns, listing->runs);
}

json_t *store_next_run(Store *store, gint64 *cursor, GError **error) {
    g_autofree char *before = g_strdup_printf("%" G_GINT64_FORMAT, *cursor ? *cursor : G_MAXINT64);
    g_autoptr(json_t) runs = json_array();
    Listing listing = {runs, *cursor};
    HOLDING(&store->monitor);
    if (!database_query(
            store,
            "SELECT result, started, rowid FROM runs WHERE rowid < ? ORDER BY rowid DESC LIMIT 1",
            VALUES(before), read_listed, &listing, error))
        return NULL;
    *cursor = listing.cursor;
    return json_array_size(runs) ? json_incref(json_array_get(runs, 0)) : json_null();
}

typedef struct {
    json_t *runs;
    char *graph; // a JSON object, or the name of its pieces
} Whole;

static bool read_whole(const char *const *columns, void *payload) {
    Whole *whole = payload;
    whole->graph = g_strdup(columns[2] ? columns[2] : "{}");
    return read_run(columns, whole->runs);
}

static bool read_with_graph(Store *store, const char *id, json_t *runs, GString *graph,
                            GError **error) {
    Whole whole = {runs};
    bool succeeded = database_query(store, "SELECT result, started, graph FROM runs WHERE id = ?",
                                    VALUES(id), read_whole, &whole, error);
    g_autofree char *stored = whole.graph;
    if (!succeeded || !stored)
        return succeeded && fail(error, ERROR_USAGE, "run %s has just been deleted", id);
    return *stored == '{' ? g_string_append(graph, stored) != NULL
                          : pieces_join(store, stored, graph, error);
}

json_t *store_get_run(Store *store, const char *id, GError **error) {
    HOLDING(&store->monitor);
    g_autoptr(json_t) runs = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    if (!database_execute(store, "BEGIN", NULL, error) ||
        !database_end(store, read_with_graph(store, id, runs, text, error), error))
        return NULL;
    g_autoptr(json_t) graph = json_loads(text->str, 0, NULL);
    if (json_object_update(json_array_get(runs, 0), graph) == 0)
        return json_incref(json_array_get(runs, 0));
    database_fail(store, SQLITE_CORRUPT, error);
    return NULL;
}

char *store_find_run(Store *store, const char *prefix, GError **error) {
    const char *sql =
        prefix ? "SELECT id FROM runs WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2"
               : "SELECT id FROM runs WHERE ended NOTNULL ORDER BY ended DESC LIMIT 1";
    HOLDING(&store->monitor);
    g_autoptr(GPtrArray) ids = database_column(store, sql, VALUES(prefix), error);
    if (!ids)
        return NULL;
    if (ids->len == 1)
        return g_ptr_array_steal_index(ids, 0);
    if (prefix)
        fail(error, ERROR_USAGE, "%s run in %s starts with '%s'; `reckon runs` lists them",
             ids->len ? "more than one" : "no", store->path, prefix);
    else
        fail(error, ERROR_USAGE, "%s holds no finished run; `reckon runs` lists any others",
             store->path);
    return NULL;
}

char *store_find_twin(Store *store, const char *digest) {
    HOLDING(&store->monitor);
    g_autoptr(GPtrArray) ids = database_column(
        store, "SELECT id FROM entries JOIN runs ON id = run WHERE key = ? AND ended NOTNULL",
        VALUES(digest), NULL);
    return ids && ids->len ? g_ptr_array_steal_index(ids, 0) : NULL;
}

bool store_unlist_run(Store *store, const char *id, GError **error) {
    HOLDING(&store->monitor);
    return database_execute(store, "DELETE FROM runs WHERE id = ?", VALUES(id), error);
}
