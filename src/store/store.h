// The SQLite store: replies and check results as they arrive, and the runs that used them.
// Every function is thread-safe, and several processes may share the file.
#pragma once

#include "base/json.h"

#include <stdbool.h>

enum { STORE_FORMAT = 2 };

typedef struct Store Store;

// $XDG_DATA_HOME/reckon/store.db
char *store_default_path(void);

// Leaves a file that is not a store, or is of a newer format, as it is.
Store *store_open(const char *path, bool create, GError **error);
void store_close(Store *store);
const char *store_path(const Store *store);
bool store_is_read_only(const Store *store);

// An entry is a JSON document under a key and a position, such as one sample of a reply.
// A set of entries is an object from position to document.

json_t *store_get(Store *store, const char *key, GError **error);

// A store that cannot be read has nothing; store_get then says why.
bool store_has(Store *store, const char *key);

// Starts the key of a reply that is kept for one problem alone. It sorts after every other key.
#define STORE_APART "p"

// Whether it had any such key when it was opened.
bool store_has_replies_apart(const Store *store);

typedef enum { KEEP_STORED, REPLACE_STORED } OnClash;

typedef struct {
    const char *run;
    gint64 deadline; // past it, another program's lock is waited for only briefly; 0 for none
} StoreWriter;

// Commits the entries together, on behalf of a run. `*clashed` tells if one was kept out.
bool store_put(Store *store, StoreWriter writer, const char *key, json_t *entries, OnClash on_clash,
               bool *clashed, GError **error);

// What is known of a model's files, so that they are hashed once: {stamp, digest}, or JSON null.
json_t *store_get_model(Store *store, const char *name, GError **error);
bool store_put_model(Store *store, const char *name, const char *stamp, const char *digest,
                     GError **error);

// The models that a server was seen to have, as texts, the latest first.
GPtrArray *store_get_served(Store *store, const char *server, GError **error);
bool store_put_served(Store *store, const char *server, const char *model, GError **error);

typedef struct {
    const char *id;
    const json_t *result; // says what was asked, at least
    const char *graph;    // a JSON object; may be NULL
    bool has_ended;
    bool repeats_others; // in much of its graph, as a turn of a chat does
    GPtrArray *keys;     // of the entries that it has used; may be NULL
    json_t *shared;      // documents by key, each stored once for all runs; may be NULL
    gint64 deadline;     // as for a StoreWriter
    // The same for runs that differ only in id, time and what was reused. May be NULL.
    const char *digest;
} StoredRun;

// Where store_get finds a shared document.
#define STORE_SHARED_POSITION "-1"

bool store_put_run(Store *store, const StoredRun *run, GError **error);

// The id of a finished run with that digest, or NULL.
char *store_find_twin(Store *store, const char *digest);
// Takes back the listing of a run that has stored nothing else.
bool store_unlist_run(Store *store, const char *id, GError **error);
// The results, newest first, each with "started" in seconds since 1970: `most`, after `skipped`.
json_t *store_list_runs(Store *store, guint skipped, guint most, GError **error);

// The same, one at a time from a `*cursor` of 0. JSON null after the last.
json_t *store_next_run(Store *store, gint64 *cursor, GError **error);
// The id that starts with `prefix`, or with NULL that of the run that ended last.
char *store_find_run(Store *store, const char *prefix, GError **error);

// The result with the members of its graph.
json_t *store_get_run(Store *store, const char *id, GError **error);

// Deletes these runs, or all with NULL, and the entries that no other run uses; shrinks the file.
bool store_delete_runs(Store *store, char *const *ids, GError **error);

// Empties the store with no write, so on a full disk too. Nothing else may have it open.
bool store_wipe(const char *path);
// Adds all that the store at `path` has and this one lacks. Counts the runs among that.
bool store_merge(Store *store, const char *path, gint64 *runs, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)
