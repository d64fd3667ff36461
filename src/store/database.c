#include "store/database.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x52434b4e /* RCKN */, LOCK_WAIT_SECONDS = 10, MOST_COLUMNS = 4 };

static const char *const schema[] = {
    "CREATE TABLE entries (key TEXT NOT NULL, position INTEGER NOT NULL, run TEXT NOT NULL,"
    " body TEXT NOT NULL, PRIMARY KEY (key, position))",
    // The runs that have used an entry, beside the one that made it.
    "CREATE TABLE uses (key TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (key, run)) WITHOUT ROWID",
    "CREATE TABLE runs (id TEXT PRIMARY KEY, started REAL NOT NULL, ended REAL,"
    " result TEXT NOT NULL, graph TEXT)",
    "CREATE TABLE models (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL)",
    "PRAGMA application_id = 1380141902",
    "PRAGMA user_version = 1",
};
_Static_assert(APPLICATION_ID == 1380141902 && STORE_FORMAT == 1, "the schema spells these out");

static bool fail_with(const Store *store, int code, GError **error) {
    const char *path = store->path;
    switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return fail(error, ERROR_STORE, "the store %s is locked by another program (waited %d s)",
                    path, LOCK_WAIT_SECONDS);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fail(
            error, ERROR_STORE,
            "the store %s is corrupt or is no store; move it away or name another with --store",
            path);
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return fail(error, ERROR_STORE,
                    "cannot write to the store %s: the disk is full or failing (%s); make room and "
                    "run the command again to resume",
                    path, sqlite3_errstr(code));
    default:
        return fail(error, ERROR_STORE, "cannot use the store %s: %s", path,
                    sqlite3_errmsg(store->connection));
    }
}

static int run_statement(Store *store, const char *sql, const char *const *values, RowReader *read,
                         void *payload) {
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!statement) {
        int code = sqlite3_prepare_v2(store->connection, sql, -1, &statement, NULL);
        if (code != SQLITE_OK)
            return code;
        g_hash_table_insert(store->statements, (char *)sql, statement);
    }
    int code = SQLITE_OK;
    for (int i = 0; values && values[i] && code == SQLITE_OK; i++)
        code = sqlite3_bind_text(statement, i + 1, values[i], -1, SQLITE_STATIC);
    while (code == SQLITE_OK && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *columns[MOST_COLUMNS] = {0};
        for (int i = 0; i < MIN(sqlite3_column_count(statement), MOST_COLUMNS); i++)
            columns[i] = (const char *)sqlite3_column_text(statement, i);
        code = !read || read(columns, payload) ? SQLITE_OK : SQLITE_CORRUPT;
    }
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return code;
}

bool database_query(Store *store, const char *sql, const char *const *values, RowReader *read,
                    void *payload, GError **error) {
    int code = run_statement(store, sql, values, read, payload);
    return code == SQLITE_DONE || fail_with(store, code, error);
}

bool database_execute(Store *store, const char *sql, const char *const *values, GError **error) {
    return database_query(store, sql, values, NULL, NULL, error);
}

static bool note_row(const char *const *columns, void *found) {
    return *(bool *)found = true;
}

bool database_finds(Store *store, const char *sql, const char *const *values) {
    bool found = false;
    database_query(store, sql, values, note_row, &found, NULL);
    return found;
}

bool database_begin(Store *store, GError **error) {
    return database_execute(store, "BEGIN IMMEDIATE", NULL, error);
}

bool database_end(Store *store, bool succeeded, GError **error) {
    if (succeeded && database_execute(store, "COMMIT", NULL, error))
        return true;
    database_execute(store, "ROLLBACK", NULL, NULL);
    return false;
}

bool database_note_use(Store *store, const char *run, const char *key, GError **error) {
    return database_execute(store, "INSERT OR IGNORE INTO uses VALUES (?, ?)", VALUES(key, run),
                            error);
}

typedef struct {
    gint64 application, format, tables;
} Header;

static bool read_header(const char *const *columns, void *payload) {
    *(Header *)payload =
        (Header){g_ascii_strtoll(columns[0], NULL, 10), g_ascii_strtoll(columns[1], NULL, 10),
                 g_ascii_strtoll(columns[2], NULL, 10)};
    return true;
}

static bool check_format(Store *store, bool *is_empty, GError **error) {
    Header header = {0};
    if (!database_query(store,
                        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                        " FROM pragma_application_id, pragma_user_version",
                        NULL, read_header, &header, error))
        return false;
    *is_empty = header.application == 0 && header.format == 0 && header.tables == 0;
    if (!*is_empty && header.application != APPLICATION_ID)
        return fail(error, ERROR_STORE, "%s is another program's database, not a store",
                    store->path);
    return header.format <= STORE_FORMAT ||
           fail(error, ERROR_STORE,
                "the store %s has format version %" G_GINT64_FORMAT
                ", newer than this Reckon reads (%d); upgrade Reckon or name another with --store",
                store->path, header.format, STORE_FORMAT);
}

// SQLite does not wait for a lock when it changes the journal mode.
static bool switch_to_log(Store *store, GError **error) {
    gint64 deadline = g_get_monotonic_time() + LOCK_WAIT_SECONDS * G_USEC_PER_SEC;
    int code;
    while ((code = run_statement(store, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) ==
               SQLITE_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep(G_USEC_PER_SEC / 200);
    return code == SQLITE_DONE || fail_with(store, code, error);
}

static bool create_tables(Store *store, GError **error) {
    g_chmod(store->path, 0600); // an empty file may have been made by something else
    if (!database_execute(store, "PRAGMA auto_vacuum = INCREMENTAL", NULL, error) ||
        !switch_to_log(store, error) || !database_begin(store, error))
        return false;
    bool is_empty = false; // another process may have got here first
    bool succeeded = check_format(store, &is_empty, error);
    for (size_t i = 0; succeeded && is_empty && i < G_N_ELEMENTS(schema); i++)
        succeeded = database_execute(store, schema[i], NULL, error);
    return database_end(store, succeeded, error);
}

// Made here, not by SQLite, so that it is private from the start. Its log files follow suit.
static bool find_file(const char *path, bool create, GError **error) {
    if (create && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *folder = g_path_get_dirname(path);
        int file = g_mkdir_with_parents(folder, 0700) == 0
                       ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                       : -1;
        if (file < 0 && errno != EEXIST)
            return fail(error, ERROR_STORE,
                        "cannot create the store %s: %s (--no-store runs without one)", path,
                        g_strerror(errno));
        if (file >= 0)
            close(file);
    }
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, ERROR_STORE, "there is no store file at %s", path);
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

Store *store_open(const char *path, bool create, GError **error) {
    if (!find_file(path, create, error))
        return NULL;
    g_autoptr(Store) store = g_new0(Store, 1);
    monitor_init(&store->monitor);
    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    // An absolute path cannot be taken for ":memory:" or a URI.
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    int code = sqlite3_open_v2(absolute, &store->connection,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK) {
        fail_with(store, code, error);
        return NULL;
    }
    sqlite3_busy_timeout(store->connection, LOCK_WAIT_SECONDS * 1000);
    bool is_empty = false;
    // With a write-ahead log, NORMAL survives a killed process without waiting for the disk.
    if (!check_format(store, &is_empty, error) ||
        !database_execute(store, "PRAGMA synchronous = NORMAL", NULL, error) ||
        !database_execute(store, "PRAGMA wal_autocheckpoint = 10000", NULL, error) ||
        (is_empty && !create_tables(store, error)))
        return NULL;
    store->has_replies_apart =
        database_finds(store, "SELECT 1 FROM entries WHERE key >= ? LIMIT 1", VALUES(STORE_APART));
    return g_steal_pointer(&store);
}

void store_close(Store *store) {
    if (!store)
        return;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->connection);
    monitor_clear(&store->monitor);
    g_free(store->path);
    g_free(store);
}

const char *store_path(const Store *store) {
    return store->path;
}

bool store_is_read_only(const Store *store) {
    return sqlite3_db_readonly(store->connection, "main") == 1;
}

char *store_default_path(void) {
    return g_build_filename(g_get_user_data_dir(), "reckon", "store.db", NULL);
}
