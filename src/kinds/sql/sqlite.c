#include "kinds/sql/sqlite.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "kinds/sql/schema.h"

#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    SqlConnection base;
    sqlite3 *database;
    bool is_unlocked;   // its file is read without locks
    struct stat opened; // that file, as it was then
    gint64 most_heap;   // that SQLite may hold in the whole process, once it is confined; else 0
} SqliteConnection;

static sqlite3 *database_of(const SqlConnection *connection) {
    return ((const SqliteConnection *)connection)->database;
}

// Takes the text, which is from sqlite3_mprintf.
static sqlite3_stmt *prepare(sqlite3 *database, char *sql) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    return statement;
}

static const char *text_at(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

// The schema.

char *sqlite_spell_name(const char *name) {
    bool is_plain = *name && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
                    !g_ascii_isdigit(*name) && !sqlite3_keyword_check(name, (int)strlen(name));
    char *quoted = sqlite3_mprintf(is_plain ? "%s" : "\"%w\"", name);
    char *spelt = g_strdup(quoted);
    sqlite3_free(quoted);
    return spelt;
}

// A view that needs a missing function or table has no columns, and is left out.
static void read_table(sqlite3 *database, SqlSchema *schema, const char *name, bool is_view) {
    g_autoptr(sqlite3_stmt) columns = prepare(
        database, sqlite3_mprintf(
                      "SELECT name, type, pk FROM pragma_table_xinfo(%Q) WHERE hidden <> 1", name));
    SqlTable *table = NULL;
    while (sqlite3_step(columns) == SQLITE_ROW) {
        g_autofree char *table_spelt = table ? NULL : sqlite_spell_name(name);
        g_autofree char *spelt = sqlite_spell_name(text_at(columns, 0));
        table = table ? table : schema_add_table(schema, name, table_spelt, is_view);
        SqlColumn *column =
            schema_add_column(table, text_at(columns, 0), spelt, text_at(columns, 1));
        column->is_key = sqlite3_column_int(columns, 2);
        g_autofree char *type = g_ascii_strup(column->type, -1);
        bool is_number = strstr(type, "INT") || strstr(type, "REAL") || strstr(type, "DOUB");
        column->holds = is_number ? HOLDS_NUMBERS : HOLDS_TEXT;
    }
}

// A key that names no column of its target means the primary key.
static void read_foreign_keys(sqlite3 *database, SqlSchema *schema, const SqlTable *table) {
    g_autoptr(sqlite3_stmt) keys =
        prepare(database, sqlite3_mprintf("SELECT seq, \"from\", \"table\", coalesce(\"to\","
                                          " (SELECT name FROM pragma_table_info(k.\"table\")"
                                          " WHERE pk = seq + 1))"
                                          " FROM pragma_foreign_key_list(%Q) k ORDER BY id, seq",
                                          table->name));
    while (sqlite3_step(keys) == SQLITE_ROW)
        schema_add_reference(schema, (SqlReference){table->name, text_at(keys, 1), text_at(keys, 2),
                                                    text_at(keys, 3), sqlite3_column_int(keys, 0)});
}

// The shadow tables, in which a virtual table keeps its index, are none of the user's.
static bool read_schema(SqlConnection *connection, SqlSchema *schema) {
    sqlite3 *database = database_of(connection);
    g_autoptr(sqlite3_stmt) tables = prepare(
        database,
        sqlite3_mprintf("SELECT name, type = 'view' FROM sqlite_schema"
                        " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' AND name"
                        " NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"));
    int code = SQLITE_OK;
    while ((code = sqlite3_step(tables)) == SQLITE_ROW)
        read_table(database, schema, text_at(tables, 0), sqlite3_column_int(tables, 1));
    if (code != SQLITE_DONE)
        return fail(&connection->failure, ERROR_USAGE, "cannot list the database's tables: %s",
                    sqlite3_errmsg(database));
    for (guint i = 0; i < schema->tables->len; i++)
        read_foreign_keys(database, schema, schema->tables->pdata[i]);
    return true;
}

static char *excerpt_of(const SqlColumn *column) {
    const char *name = column->spelt;
    return g_strdup_printf("CASE typeof(%s) WHEN 'text' THEN substr(%s, 1, %d)"
                           " WHEN 'blob' THEN NULL ELSE %s END",
                           name, name, SQL_EXCERPT_CHARACTERS, name);
}

// Queries.

static int must_stop(void *payload) {
    SqliteConnection *self = payload;
    if (self->most_heap && sqlite3_memory_used() > self->most_heap)
        self->base.excess = PAST_HEAP;
    return sql_must_stop(&self->base);
}

// A virtual table such as json_each asks to update the schema as it is set up, and changes nothing.
static int authorise(void *unused, int action, const char *subject, const char *detail,
                     const char *database, const char *view) {
    bool is_allowed =
        action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && !text_has_word("load_extension fts3_tokenizer", detail)) ||
        (action == SQLITE_PRAGMA &&
         text_has_word("table_info table_xinfo table_list foreign_key_list index_list data_version"
                       " page_size",
                       subject) &&
         !(detail && g_str_equal(subject, "page_size"))) ||
        (action == SQLITE_UPDATE && g_str_equal(subject, "sqlite_master"));
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

// An R-tree compiles statements that write as it is set up, which the authoriser would refuse.
static void set_up_virtual_tables(sqlite3 *database) {
    g_autoptr(sqlite3_stmt) tables = prepare(
        database,
        sqlite3_mprintf("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage = 0"));
    while (sqlite3_step(tables) == SQLITE_ROW)
        sqlite3_finalize(
            prepare(database, sqlite3_mprintf("SELECT 1 FROM \"%w\"", text_at(tables, 0))));
}

static void confine(SqlConnection *connection) {
    enum { LONGEST_PATTERN = 1000 };
    sqlite3 *database = database_of(connection);
    set_up_virtual_tables(database);
    ((SqliteConnection *)connection)->most_heap = sqlite3_memory_used() + LIMIT_SQL_HEAP_BYTES;
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, LIMIT_SQL_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, LIMIT_SQL_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, LONGEST_PATTERN);
    sqlite3_limit(database, SQLITE_LIMIT_COLUMN, LIMIT_SQL_COLUMNS);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(database, authorise, NULL);
}

static bool refuse_as_sqlite_does(SqlConnection *connection, const char *query) {
    sqlite3 *database = database_of(connection);
    return sql_refuse(connection,
                      sqlite3_errcode(database) == SQLITE_AUTH
                          ? g_strdup(SQL_ONLY_READS)
                          : sql_message_without_cells(sqlite3_errmsg(database), '\'', query));
}

static bool compile(SqlConnection *connection, const char *query, sqlite3_stmt **statement) {
    sqlite3 *database = database_of(connection);
    g_autoptr(sqlite3_stmt) second = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(database, query, -1, statement, &rest) != SQLITE_OK)
        return refuse_as_sqlite_does(connection, query);
    if (!*statement || sqlite3_prepare_v2(database, rest, -1, &second, NULL) != SQLITE_OK || second)
        return sql_refuse(connection, g_strdup(SQL_ONLY_ONE));
    if (!sqlite3_stmt_readonly(*statement) || !sqlite3_column_count(*statement))
        return sql_refuse(connection, g_strdup(SQL_ONLY_READS));
    if (!sqlite3_bind_parameter_count(*statement))
        return true;
    const char *name = sqlite3_bind_parameter_name(*statement, 1);
    return sql_refuse(connection,
                      g_strdup_printf("the parameter %s has no value; write the value in the query",
                                      name ? name : "?"));
}

static bool compiles(SqlConnection *connection, const char *query) {
    g_autoptr(sqlite3_stmt) statement = NULL;
    return compile(connection, query, &statement);
}

static SqlValue value_at(sqlite3_stmt *statement, int column) {
    SqlValue value = {(SqlType)sqlite3_column_type(statement, column)};
    if (value.type == SQL_INTEGER)
        value.integer = sqlite3_column_int64(statement, column);
    if (value.type == SQL_REAL)
        value.real = sqlite3_column_double(statement, column);
    value.text = text_at(statement, column);
    value.length = sqlite3_column_bytes(statement, column);
    return value;
}

static bool read_rows(SqlConnection *connection, const char *query, SqlRowVisitor *visit,
                      void *payload) {
    enum { STEPS_BETWEEN_LOOKS = 100 };
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (!compile(connection, query, &statement))
        return false;
    int width = sqlite3_column_count(statement);
    for (int i = 0; i < width; i++)
        json_array_append_new(connection->columns,
                              json_text_or_null(sqlite3_column_name(statement, i)));
    g_autofree SqlValue *values = g_new(SqlValue, width);
    sqlite3_progress_handler(database_of(connection), STEPS_BETWEEN_LOOKS, must_stop, connection);
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < width; i++)
            values[i] = value_at(statement, i);
        if (!visit(payload, values, width))
            break;
    }
    sqlite3_progress_handler(database_of(connection), 0, NULL, NULL);
    if (code != SQLITE_DONE && code != SQLITE_ROW)
        refuse_as_sqlite_does(connection, query);
    return code == SQLITE_DONE;
}

// Opening and closing.

static bool was_disturbed(const SqlConnection *connection) {
    const SqliteConnection *self = (const SqliteConnection *)connection;
    struct stat now;
    return self->is_unlocked && (stat(sqlite3_db_filename(self->database, "main"), &now) != 0 ||
                                 now.st_size != self->opened.st_size ||
                                 now.st_mtim.tv_sec != self->opened.st_mtim.tv_sec ||
                                 now.st_mtim.tv_nsec != self->opened.st_mtim.tv_nsec);
}

static void close_database(SqlConnection *connection) {
    sqlite3_close(database_of(connection));
}

static const SqlEngine sqlite_engine = {
    .name = "SQLite",
    .prompt = "sqlite_dialect",
    .collation = " COLLATE BINARY",
    .takes_names_for_text = true,
    .read_schema = read_schema,
    .excerpt_of = excerpt_of,
    .confine = confine,
    .read = read_rows,
    .compiles = compiles,
    .was_disturbed = was_disturbed,
    .close = close_database,
};

// A file in WAL mode with nothing in its log. The header is read through SQLite, as closing a
// descriptor of our own would drop every lock that this process has on the file.
static bool is_closed_wal(sqlite3 *database) {
    enum { WRITE_VERSION_AT = 18, WAL_VERSION = 2 };
    sqlite3_file *file = NULL;
    guchar version = 0;
    struct stat log;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file && file->pMethods &&
           file->pMethods->xRead(file, &version, 1, WRITE_VERSION_AT) == SQLITE_OK &&
           version == WAL_VERSION &&
           (stat(sqlite3_filename_wal(sqlite3_db_filename(database, "main")), &log) != 0 ||
            !log.st_size);
}

// The schema is trusted, as no function that it could call does harm, and SQLite before 3.41 would
// otherwise refuse a view that uses json_extract.
static int start_reading(sqlite3 *database) {
    enum { LOCK_WAIT_MS = 5000 };
    sqlite3_busy_timeout(database, LOCK_WAIT_MS);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return sqlite3_exec(database, "PRAGMA temp_store = MEMORY; SELECT 1 FROM sqlite_schema", NULL,
                        NULL, NULL);
}

static int reopen_unlocked(SqliteConnection *self, const char *absolute, const char *parameter) {
    sqlite3_close(self->database);
    self->is_unlocked = true;
    g_autofree char *escaped = g_uri_escape_string(absolute, "/", FALSE);
    g_autofree char *uri = g_strconcat("file://", escaped, "?", parameter, NULL);
    return sqlite3_open_v2(uri, &self->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
}

// A reader that locks a closed WAL database makes -wal and -shm files, and cannot remove them.
// Where there is a log and no -shm file can be made, as on a read-only mount, the log's index is
// kept in memory, which SQLite does in exclusive mode.
static int open_file(SqliteConnection *self, const char *absolute, bool must_lock) {
    int code = sqlite3_open_v2(absolute, &self->database, SQLITE_OPEN_READONLY, NULL);
    if (code != SQLITE_OK)
        return code;
    if (!must_lock && is_closed_wal(self->database))
        code = reopen_unlocked(self, absolute, "immutable=1");
    code = code ? code : start_reading(self->database);
    if (must_lock || self->is_unlocked || (code != SQLITE_CANTOPEN && code != SQLITE_READONLY))
        return code;
    g_autofree char *log = g_strconcat(absolute, "-wal", NULL);
    if (!g_file_test(log, G_FILE_TEST_IS_REGULAR))
        return code;
    code = reopen_unlocked(self, absolute, "vfs=unix-none");
    sqlite3_exec(self->database, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    return code ? code : start_reading(self->database);
}

static SqliteConnection *connection_new(void) {
    SqliteConnection *self = g_new0(SqliteConnection, 1);
    self->base.engine = &sqlite_engine;
    return self;
}

SqlConnection *sqlite_open_file(const char *path, bool must_lock, GError **error) {
    SqliteConnection *self = connection_new();
    g_autoptr(SqlConnection) connection = &self->base;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); // and so no URI
    if (stat(absolute, &self->opened) != 0 || !S_ISREG(self->opened.st_mode))
        fail(error, ERROR_USAGE, "there is no database file '%.200s'; check the path", path);
    else if (open_file(self, absolute, must_lock) != SQLITE_OK)
        fail(error, ERROR_USAGE, "cannot read the database %s: %s", path,
             sqlite3_errmsg(self->database));
    else
        return g_steal_pointer(&connection);
    return NULL;
}

SqlConnection *sqlite_open_image(const guchar *image, gint64 size, GError **error) {
    SqliteConnection *self = connection_new();
    g_autoptr(SqlConnection) connection = &self->base;
    if (sqlite3_open(":memory:", &self->database) == SQLITE_OK &&
        sqlite3_deserialize(self->database, "main", (guchar *)image, size, size,
                            SQLITE_DESERIALIZE_READONLY) == SQLITE_OK &&
        start_reading(self->database) == SQLITE_OK)
        return g_steal_pointer(&connection);
    fail(error, ERROR_USAGE, "cannot read the imported tables: %s", sqlite3_errmsg(self->database));
    return NULL;
}
