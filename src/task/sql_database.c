#include "task/sql_database.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <math.h>
#include <pthread.h>
#include <sqlite3.h>

enum { ROWS_SHOWN = 100, CHARACTERS_SHOWN = 200, VALUES_SHOWN = 3, VALUE_CHARACTERS = 40 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static sqlite3_stmt *prepare(sqlite3 *database, char *sql) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    return statement;
}

static sqlite3 *open_database(const char *path, GError **error) {
    enum { LOCK_WAIT_MS = 5000 };
    g_autoptr(sqlite3) database = NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); // and so no URI
    if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR)) {
        fail(error, ERROR_USAGE, "there is no database file '%.200s'", path);
        return NULL;
    }
    if (sqlite3_open_v2(absolute, &database, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_busy_timeout(database, LOCK_WAIT_MS) == SQLITE_OK &&
        sqlite3_exec(
            database,
            "PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY; SELECT 1 FROM sqlite_schema",
            NULL, NULL, NULL) == SQLITE_OK)
        return g_steal_pointer(&database);
    fail(error, ERROR_USAGE, "cannot read the database %s: %s", path, sqlite3_errmsg(database));
    return NULL;
}

static const char *text_at(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

static char *excerpt_at(sqlite3_stmt *statement, int column, size_t characters) {
    g_autofree char *valid = g_utf8_make_valid(text_at(statement, column), -1);
    return text_excerpt(valid, characters);
}

static void append_values(GString *text, sqlite3 *database, const char *table, const char *column) {
    g_autoptr(sqlite3_stmt) values = prepare(
        database,
        sqlite3_mprintf("SELECT DISTINCT quote(v) FROM (SELECT \"%w\" AS v FROM \"%w\" LIMIT 1000)"
                        " WHERE typeof(v) NOT IN ('null', 'blob') LIMIT %d",
                        column, table, VALUES_SHOWN));
    for (int i = 0; sqlite3_step(values) == SQLITE_ROW; i++) {
        g_autofree char *value = excerpt_at(values, 0, VALUE_CHARACTERS);
        g_string_append_printf(text, "%s%s", i ? ", " : " -- e.g. ", value);
    }
}

static void append_name(GString *text, const char *name) {
    bool is_plain = !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
                    !g_ascii_isdigit(*name) && !sqlite3_keyword_check(name, (int)strlen(name));
    char *quoted = sqlite3_mprintf(is_plain ? "%s" : "\"%w\"", name);
    g_string_append(text, quoted);
    sqlite3_free(quoted);
}

// A view may take any time to give its first rows, so it shows none.
static void append_table(GString *text, sqlite3 *database, const char *table, bool is_view) {
    g_autoptr(sqlite3_stmt) columns =
        prepare(database,
                sqlite3_mprintf(
                    "SELECT name, type, pk, (SELECT \"table\" || coalesce('(' || \"to\" || ')', '')"
                    " FROM pragma_foreign_key_list(%Q) WHERE \"from\" = name)"
                    " FROM pragma_table_xinfo(%Q) WHERE hidden <> 1",
                    table, table));
    append_name(g_string_append(text, is_view ? "CREATE VIEW " : "CREATE TABLE "), table);
    g_string_append(text, " (\n");
    while (sqlite3_step(columns) == SQLITE_ROW) {
        append_name(g_string_append(text, "  "), text_at(columns, 0));
        g_string_append_printf(text, "%s%s%s%s%s,", *text_at(columns, 1) ? " " : "",
                               text_at(columns, 1),
                               sqlite3_column_int(columns, 2) ? " PRIMARY KEY" : "",
                               *text_at(columns, 3) ? " REFERENCES " : "", text_at(columns, 3));
        if (!is_view)
            append_values(text, database, table, text_at(columns, 0));
        g_string_append_c(text, '\n');
    }
    g_string_append(text, ");\n");
}

char *sql_describe(const char *path, GError **error) {
    g_autoptr(sqlite3) database = open_database(path, error);
    if (!database)
        return NULL;
    g_autoptr(sqlite3_stmt) tables = prepare(
        database,
        sqlite3_mprintf(
            "SELECT name, type = 'view' FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"));
    g_autoptr(GString) text = g_string_new(NULL);
    while (sqlite3_step(tables) == SQLITE_ROW)
        append_table(text, database, text_at(tables, 0), sqlite3_column_int(tables, 1));
    if (!text->len)
        fail(error, ERROR_USAGE, "the database %s has no tables", path);
    return text->len ? g_strchomp(g_utf8_make_valid(text->str, -1)) : NULL;
}

typedef enum { WITHIN_LIMITS, PAST_TIME, PAST_HEAP, PAST_SIZE } Excess;

typedef struct {
    const SqlPatience *patience;
    gint64 deadline, most_heap;
    Excess excess;
    GError **error;
} Watch;

static int must_stop(void *payload) {
    Watch *watch = payload;
    watch->excess = sqlite3_memory_used() > watch->most_heap   ? PAST_HEAP
                    : g_get_monotonic_time() > watch->deadline ? PAST_TIME
                                                               : watch->excess;
    const SqlPatience *patience = watch->patience;
    return watch->excess || *watch->error ||
           (patience->may_go_on && !patience->may_go_on(patience->payload, watch->error));
}

// A virtual table such as json_each asks to update the schema as it is set up, and changes nothing.
static int authorise(void *unused, int action, const char *subject, const char *detail,
                     const char *database, const char *view) {
    bool is_allowed =
        action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && !text_has_word("load_extension fts3_tokenizer", detail)) ||
        (action == SQLITE_PRAGMA &&
         text_has_word("table_info table_xinfo table_list foreign_key_list index_list data_version",
                       subject)) ||
        (action == SQLITE_UPDATE && g_str_equal(subject, "sqlite_master"));
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

// 2 and 2.0 are the same, and so are sums that were added up in another order.
static void digest_cell(GChecksum *digest, sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    double real = type == SQLITE_FLOAT ? sqlite3_column_double(statement, column) : 0;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *bytes =
        type == SQLITE_FLOAT
            ? g_ascii_formatd(number, sizeof number,
                              real == rint(real) && fabs(real) < 1e18 ? "%.0f" : "%.10g",
                              real + 0.0)
            : text_at(statement, column);
    gint32 head[] = {type == SQLITE_FLOAT ? SQLITE_INTEGER : type,
                     type == SQLITE_FLOAT ? (gint32)strlen(bytes)
                                          : sqlite3_column_bytes(statement, column)};
    g_checksum_update(digest, (const guchar *)head, sizeof head);
    g_checksum_update(digest, (const guchar *)bytes, head[1]);
}

static json_t *cell_to_json(sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT || type == SQLITE_NULL)
        return json_number_or_null(type == SQLITE_NULL ? NAN
                                                       : sqlite3_column_double(statement, column));
    g_autofree char *text =
        type == SQLITE_BLOB ? g_strdup_printf("(%d bytes)", sqlite3_column_bytes(statement, column))
                            : excerpt_at(statement, column, CHARACTERS_SHOWN);
    return json_string(text);
}

// The rows' hashes are added up, which forgets their order and needs no memory. NULL after a fault.
static json_t *read_rows(sqlite3_stmt *statement, Watch *watch) {
    g_autoptr(json_t) rows = json_array();
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    json_int_t count = 0;
    gint64 bytes = 0;
    guint64 sum = 0;
    int width = sqlite3_column_count(statement);
    int code = SQLITE_OK;
    for (; !watch->excess && (code = sqlite3_step(statement)) == SQLITE_ROW; count++) {
        json_t *row = count < ROWS_SHOWN ? json_array() : NULL;
        g_checksum_reset(digest);
        for (int i = 0; i < width; i++) {
            if (row)
                json_array_append_new(row, cell_to_json(statement, i));
            digest_cell(digest, statement, i);
            bytes += MAX(sqlite3_column_bytes(statement, i), (int)sizeof sum);
        }
        guint64 hash[4];
        g_checksum_get_digest(digest, (guint8 *)hash, &(gsize){sizeof hash});
        sum += hash[0];
        json_array_append_new(rows, row);
        watch->excess = bytes > LIMIT_SQL_RESULT_BYTES ? PAST_SIZE : watch->excess;
    }
    if (code != SQLITE_DONE)
        return NULL;
    json_t *columns = json_array();
    for (int i = 0; i < width; i++)
        json_array_append_new(columns, json_text_or_null(sqlite3_column_name(statement, i)));
    g_autofree char *key = g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum);
    return json_pack("{sssosOsI}", "key", key, "columns", columns, "rows", rows, "row_count",
                     count);
}

static json_t *refusal(const char *why) {
    return json_pack("{so}", "error", json_text_or_null(why));
}

static json_t *explain(sqlite3 *database, const Watch *watch) {
    g_autofree char *why =
        watch->excess == PAST_TIME
            ? g_strdup_printf("the query timed out after %g s", watch->patience->seconds)
        : watch->excess == PAST_HEAP ? g_strdup_printf("the query needs more than %d MiB of memory",
                                                       LIMIT_SQL_HEAP_BYTES >> 20)
        : watch->excess == PAST_SIZE
            ? g_strdup_printf("the result is larger than %d MiB", LIMIT_SQL_RESULT_BYTES >> 20)
        : sqlite3_errcode(database) == SQLITE_AUTH
            ? g_strdup("not authorized: the query may only read")
            : g_strdup(sqlite3_errmsg(database));
    return refusal(why);
}

static json_t *run_watched(sqlite3 *database, const char *query, Watch *watch) {
    enum { STEPS_BETWEEN_LOOKS = 100, LONGEST_PATTERN = 1000, MOST_COLUMNS = 250 };
    watch->excess = WITHIN_LIMITS;
    watch->deadline = g_get_monotonic_time() + (gint64)(watch->patience->seconds * G_USEC_PER_SEC);
    watch->most_heap = sqlite3_memory_used() + LIMIT_SQL_HEAP_BYTES;
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, LIMIT_SQL_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, LIMIT_SQL_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, LONGEST_PATTERN);
    sqlite3_limit(database, SQLITE_LIMIT_COLUMN, MOST_COLUMNS);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(database, authorise, NULL);
    sqlite3_progress_handler(database, STEPS_BETWEEN_LOOKS, must_stop, watch);
    g_autoptr(sqlite3_stmt) statement = NULL;
    g_autoptr(sqlite3_stmt) second = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(database, query, -1, &statement, &rest) != SQLITE_OK)
        return explain(database, watch);
    if (!statement || sqlite3_prepare_v2(database, rest, -1, &second, NULL) != SQLITE_OK || second)
        return refusal("give exactly one query");
    if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
        return refusal("not authorized: the query may only read");
    json_t *result = read_rows(statement, watch);
    return result ? result : explain(database, watch);
}

// SQLite counts its heap for the whole process, so a query that seems to need too much is tried
// again with no other beside it.
json_t *sql_run(const char *path, const char *query, const SqlPatience *patience, GError **error) {
    static pthread_rwlock_t heap = PTHREAD_RWLOCK_INITIALIZER;
    GError *fault = NULL;
    g_autoptr(sqlite3) database = open_database(path, &fault);
    Watch watch = {patience, .excess = PAST_HEAP, .error = &fault};
    g_autoptr(json_t) result = NULL;
    for (int attempt = 0; database && attempt < 2 && watch.excess == PAST_HEAP && !fault;
         attempt++) {
        (attempt ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&heap);
        json_decref(result);
        result = run_watched(database, query, &watch);
        pthread_rwlock_unlock(&heap);
    }
    if (fault)
        g_propagate_error(error, fault);
    return fault ? NULL : g_steal_pointer(&result);
}
