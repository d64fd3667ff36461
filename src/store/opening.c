// Opening a store: its file, its format, its tables and its kind of journal.
#include "base/error.h"
#include "store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x52434b4e /* RCKN */ };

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
_Static_assert(APPLICATION_ID == 1380141902 && STORE_FORMAT == 2, "the SQL spells these out");

bool database_has_pieces(Store *store) {
    return database_finds(store, "SELECT 1 FROM main.sqlite_master WHERE name = 'pieces'", NULL);
}

bool database_add_pieces(Store *store, GError **error) {
    return database_has_pieces(store) ||
           (database_execute(store,
                             "CREATE TABLE main.pieces (name TEXT PRIMARY KEY, body TEXT NOT NULL)",
                             NULL, error) &&
            database_execute(store, "PRAGMA main.user_version = 2", NULL, error));
}

typedef struct {
    gint64 application, format, tables;
} StoreHeader;

static bool read_header(const char *const *columns, void *payload) {
    *(StoreHeader *)payload =
        (StoreHeader){g_ascii_strtoll(columns[0], NULL, 10), g_ascii_strtoll(columns[1], NULL, 10),
                      g_ascii_strtoll(columns[2], NULL, 10)};
    return true;
}

bool database_check_format(Store *store, bool *is_empty, GError **error) {
    StoreHeader header = {0};
    if (!database_query(store,
                        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                        " FROM pragma_application_id, pragma_user_version",
                        NULL, read_header, &header, error))
        return false;
    *is_empty = header.application == 0 && header.format == 0 && header.tables == 0;
    if (!*is_empty && header.application != APPLICATION_ID)
        return fail(error, ERROR_STORE,
                    "%s is another program's database, not a store; name another file with --store",
                    store->path);
    return header.format <= STORE_FORMAT ||
           fail(error, ERROR_STORE,
                "the store %s has format version %" G_GINT64_FORMAT
                ", newer than this Reckon reads (%d); upgrade Reckon or name another with --store",
                store->path, header.format, STORE_FORMAT);
}

// A write-ahead log needs memory that all its users share, which machines do not.
static bool is_on_a_network(const char *path) {
    // NFS, SMB, CIFS, SMB2, Lustre, GPFS, BeeGFS, Ceph, the two AFSs and 9P.
    static const guint32 kinds[] = {0x6969,     0x517b,     0xff534d42, 0xfe534d42,
                                    0x0bd00bd0, 0x47504653, 0x19830326, 0x00c36400,
                                    0x5346414f, 0x6b414653, 0x01021997};
    struct statfs system = {0};
    statfs(path, &system);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((guint32)system.f_type == kinds[i])
            return true;
    return false;
}

static bool choose_journal(Store *store, GError **error) {
    store->has_log =
        database_finds(store, "SELECT 1 FROM pragma_journal_mode WHERE journal_mode = 'wal'", NULL);
    if (!store->has_log || store_is_read_only(store) || !is_on_a_network(store->path))
        return true;
    store->has_log = false;
    return database_execute(store, "PRAGMA journal_mode = DELETE", NULL, NULL) ||
           fail(
               error, ERROR_STORE,
               "the store %s is on a network file system, and in use in a mode that is unsafe there; "
               "end the other program, or name a store on a local disk with --store",
               store->path);
}

static bool create_tables(Store *store, GError **error) {
    HOLDING(&store->monitor);
    g_chmod(store->path, 0600); // an empty file may have been made by something else
    if (!database_execute(store, "PRAGMA auto_vacuum = INCREMENTAL", NULL, error) ||
        (!is_on_a_network(store->path) && !database_switch_to_log(store, error)) ||
        !database_begin(store, 0, error))
        return false;
    bool is_empty = false; // another process may have got here first
    bool succeeded = database_check_format(store, &is_empty, error);
    for (size_t i = 0; succeeded && is_empty && i < G_N_ELEMENTS(schema); i++)
        succeeded = database_execute(store, schema[i], NULL, error);
    return database_end(store, succeeded, error);
}

// Made here, not by SQLite, so that it is private from the start. Its log files follow suit.
static bool make_file(const char *path, bool create, GError **error) {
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
    return true;
}

Store *store_open(const char *path, bool create, GError **error) {
    g_autoptr(Store) store = make_file(path, create, error) ? database_connect(path, error) : NULL;
    bool is_empty = false;
    // With a write-ahead log, NORMAL survives a killed process without waiting for the disk.
    if (!store || !database_check_format(store, &is_empty, error) ||
        !database_execute(store, "PRAGMA synchronous = NORMAL", NULL, error) ||
        !database_execute(store, "PRAGMA wal_autocheckpoint = 10000", NULL, error) ||
        (is_empty && !create_tables(store, error)) || !choose_journal(store, error))
        return NULL;
    store->has_replies_apart =
        database_finds(store, "SELECT 1 FROM entries WHERE key >= ? LIMIT 1", VALUES(STORE_APART));
    return g_steal_pointer(&store);
}
