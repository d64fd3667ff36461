#include "store/database.h"

#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LOCK_WAIT_SECONDS = 10, MOST_COLUMNS = 4, CHECKPOINT_USEC = 250000 };

bool database_fail(const Store *store, int code, GError **error) {
    const char *path = store->path;
    switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return fail(
            error, ERROR_STORE,
            "the store %s is locked by another program (waited up to %d s); end that program, or use another with --store",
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
    return code == SQLITE_DONE || database_fail(store, code, error);
}

bool database_execute(Store *store, const char *sql, const char *const *values, GError **error) {
    return database_query(store, sql, values, NULL, NULL, error);
}

static bool read_first(const char *const *columns, void *texts) {
    g_ptr_array_add(texts, g_strdup(columns[0]));
    return columns[0] != NULL;
}

GPtrArray *database_column(Store *store, const char *sql, const char *const *values,
                           GError **error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    return database_query(store, sql, values, read_first, texts, error) ? g_steal_pointer(&texts)
                                                                        : NULL;
}

static bool note_row(const char *const *columns, void *found) {
    return *(bool *)found = true;
}

bool database_finds(Store *store, const char *sql, const char *const *values) {
    bool found = false;
    database_query(store, sql, values, note_row, &found, NULL);
    return found;
}

bool database_begin(Store *store, gint64 deadline, GError **error) {
    enum { LOOK_USEC = 1000 };
    gint64 now = g_get_monotonic_time();
    gint64 latest = now + LOCK_WAIT_SECONDS * G_USEC_PER_SEC;
    gint64 end = deadline ? CLAMP(deadline, now + G_USEC_PER_SEC / 2, latest) : latest;
    for (;;) {
        sqlite3_busy_timeout(store->connection, 0);
        int code = run_statement(store, "BEGIN IMMEDIATE", NULL, NULL, NULL);
        sqlite3_busy_timeout(store->connection, LOCK_WAIT_SECONDS * 1000);
        if ((code & 0xff) != SQLITE_BUSY || g_get_monotonic_time() >= end)
            return code == SQLITE_DONE || database_fail(store, code, error);
        monitor_wait_until(&store->monitor, g_get_monotonic_time() + LOOK_USEC);
    }
}

struct Checkpointer {
    char *path;
    pthread_t thread;
    atomic_bool has_news;
    Monitor monitor;
    bool is_closing;
};

// Returns whether to go on.
static bool checkpointer_sleep(Checkpointer *checkpointer) {
    HOLDING(&checkpointer->monitor);
    if (!checkpointer->is_closing)
        monitor_wait_until(&checkpointer->monitor, g_get_monotonic_time() + CHECKPOINT_USEC);
    return !checkpointer->is_closing;
}

// A failure is left for the writers to meet and report.
static void *checkpointer_run(void *payload) {
    Checkpointer *checkpointer = payload;
    sqlite3 *connection = NULL;
    while (checkpointer_sleep(checkpointer)) {
        if (!atomic_exchange(&checkpointer->has_news, false))
            continue;
        if (!connection)
            sqlite3_open_v2(checkpointer->path, &connection, SQLITE_OPEN_READWRITE, NULL);
        sqlite3_exec(connection, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL, NULL);
    }
    sqlite3_close(connection);
    return NULL;
}

static Checkpointer *checkpointer_new(const char *path) {
    Checkpointer *checkpointer = g_new0(Checkpointer, 1);
    checkpointer->path = g_strdup(path);
    monitor_init(&checkpointer->monitor);
    checkpointer->thread = thread_start(checkpointer_run, checkpointer);
    return checkpointer;
}

static void checkpointer_free(Checkpointer *checkpointer) {
    if (!checkpointer)
        return;
    monitor_enter(&checkpointer->monitor);
    checkpointer->is_closing = true;
    monitor_notify(&checkpointer->monitor);
    monitor_leave(&checkpointer->monitor);
    pthread_join(checkpointer->thread, NULL);
    monitor_clear(&checkpointer->monitor);
    g_free(checkpointer->path);
    g_free(checkpointer);
}

void database_note_write(Store *store) {
    if (!store->has_log)
        return;
    if (!store->checkpointer)
        store->checkpointer = checkpointer_new(sqlite3_db_filename(store->connection, "main"));
    store->checkpointer->has_news = true;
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

// SQLite does not wait for a lock when it changes the journal mode.
bool database_switch_to_log(Store *store, GError **error) {
    gint64 deadline = g_get_monotonic_time() + LOCK_WAIT_SECONDS * G_USEC_PER_SEC;
    int code;
    while ((code = run_statement(store, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) ==
               SQLITE_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep(G_USEC_PER_SEC / 200);
    return code == SQLITE_DONE || database_fail(store, code, error);
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

Store *database_connect(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        fail(error, ERROR_STORE, "there is no store file at %s; check the path", path);
        return NULL;
    }
    g_autoptr(Store) store = g_new0(Store, 1);
    monitor_init(&store->monitor);
    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    // An absolute path cannot be taken for ":memory:" or a URI.
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    int code = sqlite3_open_v2(absolute, &store->connection,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK) {
        database_fail(store, code, error);
        return NULL;
    }
    sqlite3_busy_timeout(store->connection, LOCK_WAIT_SECONDS * 1000);
    return g_steal_pointer(&store);
}

void store_close(Store *store) {
    if (!store)
        return;
    checkpointer_free(store->checkpointer);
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
