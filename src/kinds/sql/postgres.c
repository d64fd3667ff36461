// Each statement has a read-only transaction of its own, which is rolled back. It runs as a cursor,
// since the server's grammar takes only a query there, and its rows are fetched one at a time. The
// server holds it to the time limit, and so does this side, in case the server never answers.
#include "kinds/sql/postgres.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "kinds/sql/schema.h"
#include "kinds/sql/tokens.h"

#include <dlfcn.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>

// The functions of libpq that are used, without their prefix. Its handles are all pointers.
#define LIBPQ_FUNCTIONS(EACH)                                                                \
    EACH(void *, connectdbParams, const char *const *, const char *const *, int)             \
    EACH(int, status, const void *)                                                          \
    EACH(char *, errorMessage, const void *)                                                 \
    EACH(void *, setNoticeProcessor, void *, void (*)(void *, const char *), void *)         \
    EACH(void, finish, void *)                                                               \
    EACH(int, socket, const void *)                                                          \
    EACH(int, sendQuery, void *, const char *)                                               \
    EACH(int, sendQueryParams, void *, const char *, int, const void *, const char *const *, \
         const int *, const int *, int)                                                      \
    EACH(int, setSingleRowMode, void *)                                                      \
    EACH(int, consumeInput, void *)                                                          \
    EACH(int, isBusy, void *)                                                                \
    EACH(void *, getResult, void *)                                                          \
    EACH(int, resultStatus, const void *)                                                    \
    EACH(char *, resultErrorField, const void *, int)                                        \
    EACH(int, nfields, const void *)                                                         \
    EACH(char *, fname, const void *, int)                                                   \
    EACH(unsigned, ftype, const void *, int)                                                 \
    EACH(char *, getvalue, const void *, int, int)                                           \
    EACH(int, getlength, const void *, int, int)                                             \
    EACH(int, getisnull, const void *, int, int)                                             \
    EACH(void, clear, void *)                                                                \
    EACH(void *, getCancel, void *)                                                          \
    EACH(int, cancel, void *, char *, int)                                                   \
    EACH(void, freeCancel, void *)

#define DECLARE(result, name, ...) result (*(name))(__VA_ARGS__);
static struct { LIBPQ_FUNCTIONS(DECLARE) } pq;

// From libpq-fe.h and the catalogue pg_type, where they never change.
enum { CONNECTION_OK = 0 };
enum { RESULT_COMMAND_OK = 1, RESULT_TUPLES_OK = 2, RESULT_SINGLE_TUPLE = 9 };
enum { FIELD_SQLSTATE = 'C', FIELD_MESSAGE = 'M', FIELD_HINT = 'H' };
enum { OID_BYTEA = 17, OID_INT8 = 20, OID_INT2 = 21, OID_INT4 = 23 };
enum { OID_FLOAT4 = 700, OID_FLOAT8 = 701, OID_NUMERIC = 1700 };

typedef struct {
    SqlConnection base;
    char *url, *password;
    void *link;          // libpq's connection; NULL after a statement was abandoned
    bool is_confined;    // nobody vouches for its statements
    char *cleared_query; // the last query that was found to call nothing volatile, or NULL
} PostgresConnection;

static const char *library_name(void) {
    return g_getenv("RECKON_LIBPQ") ? g_getenv("RECKON_LIBPQ") : "libpq.so.5";
}

static void *load_functions(void *unused) {
    void *library = dlopen(library_name(), RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define LOAD(result, name, ...) \
    is_whole = is_whole && (*(void **)&pq.name = dlsym(library, "PQ" #name)) != NULL;
    LIBPQ_FUNCTIONS(LOAD)
    return is_whole ? library : NULL;
}

static bool fail_to_reach(PostgresConnection *self, ErrorCode code, const char *reason) {
    g_autofree char *valid = g_utf8_make_valid(reason, -1);
    g_autofree char *line = text_squeezed(valid);
    if (!self->base.failure)
        fail(&self->base.failure, code, "cannot read the database %s: %s", self->url, line);
    return false;
}

static void ignore_notice(void *unused, const char *text) {
}

// The URL overrides the keywords before it, and those after it override the URL.
static bool connect_to_server(PostgresConnection *self) {
    const char *keywords[] = {"connect_timeout", "fallback_application_name",
                              "dbname",          "client_encoding",
                              "password",        NULL};
    const char *values[] = {g_getenv("PGCONNECT_TIMEOUT") ? NULL : "10",
                            "reckon",
                            self->url,
                            "UTF8",
                            self->password,
                            NULL};
    self->link = pq.connectdbParams(keywords, values, true);
    if (pq.status(self->link) != CONNECTION_OK)
        return fail_to_reach(self, ERROR_USAGE, pq.errorMessage(self->link));
    pq.setNoticeProcessor(self->link, ignore_notice, NULL);
    return true;
}

// Ends the statement under way, and the connection with it.
static bool abandon(PostgresConnection *self) {
    char reason[256];
    void *cancel = pq.getCancel(self->link);
    if (cancel) {
        pq.cancel(cancel, reason, sizeof reason);
        pq.freeCancel(cancel);
    }
    g_clear_pointer(&self->link, pq.finish);
    return false;
}

// libpq holds a whole row in memory, so the bytes are counted as they arrive.
static bool wait_for_result(PostgresConnection *self) {
    enum { LOOK_EVERY_MS = 20 };
    for (gint64 received = 0; pq.isBusy(self->link);) {
        int pending = 0;
        poll(&(struct pollfd){pq.socket(self->link), POLLIN}, 1, LOOK_EVERY_MS);
        ioctl(pq.socket(self->link), FIONREAD, &pending);
        if ((received += pending) > 2L * LIMIT_SQL_RESULT_BYTES)
            self->base.excess = PAST_SIZE;
        if (!pq.consumeInput(self->link))
            return fail_to_reach(self, ERROR_CHECK, pq.errorMessage(self->link));
        if (sql_must_stop(&self->base))
            return false;
    }
    return true;
}

static SqlValue value_at(const void *result, int column) {
    unsigned type = pq.ftype(result, column);
    SqlValue value = {SQL_TEXT, pq.getvalue(result, 0, column), pq.getlength(result, 0, column)};
    bool is_number = type == OID_INT2 || type == OID_INT4 || type == OID_INT8 ||
                     type == OID_FLOAT4 || type == OID_FLOAT8 || type == OID_NUMERIC;
    if (pq.getisnull(result, 0, column))
        value.type = SQL_NULL;
    else if (type == OID_BYTEA)
        value.type = SQL_BLOB;
    else if (is_number &&
             g_ascii_string_to_signed(value.text, 10, G_MININT64, G_MAXINT64, &value.integer, NULL))
        value.type = SQL_INTEGER;
    else if (is_number && text_to_number(value.text, &value.real))
        value.type = SQL_REAL;
    return value;
}

static bool visit_row(const void *result, SqlRowVisitor *visit, void *payload) {
    int width = pq.nfields(result);
    g_autofree SqlValue *values = g_new(SqlValue, width);
    for (int i = 0; i < width; i++)
        values[i] = value_at(result, i);
    return visit(payload, values, width);
}

// By its SQLSTATE. Only class 42, of syntax and names, is sure to quote no cell.
static void note_error(PostgresConnection *self, const void *result, const char *query) {
    const char *state = pq.resultErrorField(result, FIELD_SQLSTATE);
    const char *message = pq.resultErrorField(result, FIELD_MESSAGE);
    const char *hint = pq.resultErrorField(result, FIELD_HINT);
    if (!state || !message || g_str_has_prefix(state, "57P"))
        fail_to_reach(self, ERROR_CHECK, pq.errorMessage(self->link));
    else if (g_str_equal(state, "57014"))
        self->base.excess = PAST_TIME;
    else if (g_str_equal(state, "25006"))
        sql_refuse(&self->base, g_strdup(SQL_ONLY_READS));
    else if (g_str_equal(state, "08P01") && strchr(query, '$'))
        sql_refuse(&self->base, g_strdup("a parameter has no value; write the value in the query"));
    else if (g_str_has_prefix(state, "42"))
        sql_refuse(&self->base, g_strjoin(". ", message, hint, NULL));
    else
        sql_refuse(&self->base, sql_message_without_cells(message, '"', query));
}

// Takes all that answers what was just sent. `visit` is NULL where no rows are wanted.
static bool take_results(PostgresConnection *self, bool was_sent, const char *query,
                         SqlRowVisitor *visit, void *payload) {
    if (!was_sent)
        return fail_to_reach(self, ERROR_CHECK, pq.errorMessage(self->link));
    if (visit)
        pq.setSingleRowMode(self->link);
    bool has_failed = false;
    while (wait_for_result(self)) {
        void *result = pq.getResult(self->link);
        if (!result)
            return !has_failed;
        int status = pq.resultStatus(result);
        for (int i = (int)json_array_size(self->base.columns); visit && i < pq.nfields(result); i++)
            json_array_append_new(self->base.columns, json_text_or_null(pq.fname(result, i)));
        bool is_row = status == RESULT_SINGLE_TUPLE;
        bool goes_on = !is_row || !visit || visit_row(result, visit, payload);
        if (!is_row && status != RESULT_COMMAND_OK && status != RESULT_TUPLES_OK) {
            note_error(self, result, query);
            has_failed = true;
        }
        pq.clear(result);
        if (!goes_on)
            break;
    }
    return abandon(self);
}

static bool run_commands(PostgresConnection *self, const char *commands) {
    return take_results(self, pq.sendQuery(self->link, commands), commands, NULL, NULL);
}

// The extended protocol carries just one statement. With `visit` NULL, it is only planned.
static bool run_as_cursor(PostgresConnection *self, const char *query, SqlRowVisitor *visit,
                          void *payload) {
    if (self->base.failure || (!self->link && !connect_to_server(self)))
        return false;
    g_autofree char *begin = g_strdup_printf(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = %.0f; SET LOCAL cursor_tuple_fraction = 1;"
        " SET LOCAL DateStyle = ISO; SET LOCAL standard_conforming_strings = on",
        ceil(self->base.limits.seconds * 1000));
    g_autofree char *declare = g_strconcat("DECLARE answer NO SCROLL CURSOR FOR ", query, NULL);
    bool has_run =
        run_commands(self, begin) &&
        take_results(self, pq.sendQueryParams(self->link, declare, 0, NULL, NULL, NULL, NULL, 0),
                     query, NULL, NULL) &&
        (!visit ||
         take_results(self, pq.sendQuery(self->link, "FETCH ALL answer"), query, visit, payload));
    if (self->base.excess || self->base.failure)
        g_clear_pointer(&self->link, pq.finish);
    return self->link && run_commands(self, "ROLLBACK") && has_run;
}

static bool keep_first_text(void *text, const SqlValue *values, int width) {
    *(char **)text = g_strdup(values[0].text);
    return true;
}

// A read-only transaction does not stop functions such as pg_terminate_backend, pg_read_file or
// dblink, which the catalogue marks as volatile. So a query may name no such function. Every word
// of its text is looked up, in strings and comments too, so that nothing rests on parsing it as the
// server does. A function in C counts without its parentheses, as `(x).f` calls it too.
static bool calls_nothing_volatile(PostgresConnection *self, const char *query) {
    PATTERN(word, "([A-Za-z_][A-Za-z_0-9]*+)(?=(\"?\\s*+(?:\\(|--|/\\*))?)");
    PATTERN(escaped_name, "(?i)u&\"");
    if (pattern_matches(&escaped_name, query))
        return sql_refuse(&self->base, g_strdup("write each name without Unicode escapes"));
    g_autoptr(GString) all = g_string_new("''");
    g_autoptr(GString) called = g_string_new("''");
    pattern_foreach(&word, query, match) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *call = g_match_info_fetch(match, 2);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        g_string_append_printf(call && *call ? called : all, ", '%s', '%s'", name, lower);
    }
    g_autofree char *lookup = g_strdup_printf(
        "SELECT proname FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang"
        " WHERE provolatile = 'v' AND (proname IN (%s) OR proname IN (%s)"
        " AND (lanname IN ('c', 'internal') OR pronamespace = 'pg_catalog'::regnamespace))"
        " AND proname NOT IN ('random', 'clock_timestamp', 'timeofday', 'gen_random_uuid',"
        " 'system', 'bernoulli') ORDER BY 1 LIMIT 1",
        called->str, all->str);
    g_autofree char *found = NULL;
    if (!run_as_cursor(self, lookup, keep_first_text, &found))
        return false;
    json_array_clear(self->base.columns);
    return !found || sql_refuse(&self->base, g_strdup_printf(SQL_ONLY_READS ", and the function %s"
                                                                            " is volatile",
                                                             found));
}

static bool may_run(PostgresConnection *self, const char *query) {
    if (!self->is_confined || g_strcmp0(query, self->cleared_query) == 0)
        return true;
    g_autofree SqlToken *tokens = sql_tokens(query);
    if (sql_token_is(tokens + 1, "insert update delete merge create drop alter truncate copy grant"
                                 " set begin commit rollback call do vacuum"))
        return sql_refuse(&self->base, g_strdup(SQL_ONLY_READS));
    if (!calls_nothing_volatile(self, query))
        return false;
    g_free(self->cleared_query);
    self->cleared_query = g_strdup(query);
    return true;
}

static bool read_rows(SqlConnection *connection, const char *query, SqlRowVisitor *visit,
                      void *payload) {
    PostgresConnection *self = (PostgresConnection *)connection;
    return may_run(self, query) && run_as_cursor(self, query, visit, payload);
}

static bool compiles(SqlConnection *connection, const char *query) {
    return sql_read(connection, query, NULL, NULL);
}

static void confine(SqlConnection *connection) {
    ((PostgresConnection *)connection)->is_confined = true;
}

// The schema. A table goes by its bare name where the search path finds it.

#define NAME_OF(table)                                                          \
    "CASE WHEN pg_table_is_visible(" table ".oid) THEN '' ELSE (SELECT nspname" \
    " FROM pg_namespace WHERE oid = " table ".relnamespace) || '.' END || " table ".relname"

// Those that the role may read, without the partitions of a table and the tables of extensions.
static const char COLUMNS[] = "SELECT " NAME_OF(
    "c") ", c.oid::regclass::text, (relkind IN ('v', 'f'))::int, attname,"
         " quote_ident(attname), format_type(atttypid, atttypmod),"
         " CASE WHEN atttypid = 'bytea'::regtype THEN 'X' ELSE typcategory::text END,"
         " EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'"
         " AND attnum = ANY (conkey))::int, col_description(c.oid, attnum)"
         " FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
         " JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid"
         " WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND attnum > 0"
         " AND NOT attisdropped AND nspname !~ '^pg_' AND nspname <> 'information_schema'"
         " AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT')"
         " AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass"
         " AND objid = c.oid AND deptype = 'e') ORDER BY nspname, relname, attnum";

static const char FOREIGN_KEYS[] = "SELECT " NAME_OF("c") ", a.attname, " NAME_OF(
    "t") ", b.attname, place - 1"
         " FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_class t ON t.oid = confrelid,"
         " unnest(conkey, confkey) WITH ORDINALITY AS pair (own, other, place),"
         " pg_attribute a, pg_attribute b WHERE contype = 'f' AND (a.attrelid, a.attnum) = (c.oid, own)"
         " AND (b.attrelid, b.attnum) = (t.oid, other) ORDER BY 1, conname, place";

static bool add_column(void *payload, const SqlValue *values, int width) {
    enum { TABLE, TABLE_SPELT, IS_VIEW, NAME, SPELT, TYPE, CATEGORY, IS_KEY, COMMENT };
    enum { LONGEST_COMMENT = 120 };
    SqlSchema *schema = payload;
    SqlTable *table = schema->tables->len ? schema->tables->pdata[schema->tables->len - 1] : NULL;
    if (!table || !g_str_equal(table->spelt, values[TABLE_SPELT].text))
        table = schema_add_table(schema, values[TABLE].text, values[TABLE_SPELT].text,
                                 values[IS_VIEW].integer);
    SqlColumn *column =
        schema_add_column(table, values[NAME].text, values[SPELT].text, values[TYPE].text);
    char category = *values[CATEGORY].text;
    column->holds = category == 'N'                      ? HOLDS_NUMBERS
                    : category == 'X'                    ? HOLDS_BYTES
                    : category == 'S' || category == 'E' ? HOLDS_TEXT
                                                         : HOLDS_OTHER;
    column->is_key = values[IS_KEY].integer;
    if (values[COMMENT].length)
        column->remark = sql_value_excerpt(&values[COMMENT], LONGEST_COMMENT);
    return true;
}

static bool add_reference(void *schema, const SqlValue *values, int width) {
    schema_add_reference(schema, (SqlReference){values[0].text, values[1].text, values[2].text,
                                                values[3].text, (guint)values[4].integer});
    return true;
}

static bool read_schema(SqlConnection *connection, SqlSchema *schema) {
    if (sql_read(connection, COLUMNS, add_column, schema) &&
        sql_read(connection, FOREIGN_KEYS, add_reference, schema))
        return true;
    g_autofree char *reason = sql_explain_failure(connection);
    return fail_to_reach((PostgresConnection *)connection, ERROR_USAGE, reason);
}

static char *excerpt_of(const SqlColumn *column) {
    return column->holds == HOLDS_BYTES ? g_strdup("NULL")
           : column->holds == HOLDS_NUMBERS
               ? g_strdup(column->spelt)
               : g_strdup_printf("left(%s::text, %d)", column->spelt, SQL_EXCERPT_CHARACTERS);
}

// Opening and closing.

static bool was_disturbed(const SqlConnection *connection) {
    return false;
}

static void close_link(SqlConnection *connection) {
    PostgresConnection *self = (PostgresConnection *)connection;
    g_clear_pointer(&self->link, pq.finish);
    g_free(self->url);
    g_free(self->password);
    g_free(self->cleared_query);
}

static const SqlEngine postgres_engine = {
    .name = "PostgreSQL",
    .prompt = "postgresql_dialect",
    .collation = "",
    .read_schema = read_schema,
    .excerpt_of = excerpt_of,
    .confine = confine,
    .read = read_rows,
    .compiles = compiles,
    .was_disturbed = was_disturbed,
    .close = close_link,
};

// As libpq, SQLAlchemy and JDBC write it.
PATTERN(url_scheme, "(?i)\\A(?:jdbc:)?postgres(?:ql)?(?:\\+\\w+)?://");

bool postgres_is_url(const char *location) {
    return pattern_matches(&url_scheme, location);
}

SqlConnection *postgres_open(const char *url, const char *password, GError **error) {
    static GOnce once = G_ONCE_INIT;
    if (!g_once(&once, load_functions, NULL)) {
        fail(error, ERROR_USAGE,
             "PostgreSQL needs its client library, and %s cannot be loaded; install the package "
             "libpq5, or set RECKON_LIBPQ to the library's path",
             library_name());
        return NULL;
    }
    PostgresConnection *self = g_new(PostgresConnection, 1);
    *self = (PostgresConnection){{&postgres_engine}, g_strdup(url), g_strdup(password)};
    g_autoptr(SqlConnection) connection = &self->base;
    pattern_replace(&url_scheme, &self->url, "postgresql://");
    if (connect_to_server(self))
        return g_steal_pointer(&connection);
    g_propagate_error(error, g_steal_pointer(&connection->failure));
    return NULL;
}
