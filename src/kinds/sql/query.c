#include "kinds/sql/query.h"

#include "base/limits.h"
#include "kinds/sql/query_text.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

// A query's rows as hashes, by which results are compared. Each list is a GArray of guint64.

// Twelve digits, so that sums agree in whatever order they were added up, but never so few that
// cents are lost. A whole number is spelt as an integer is.
static const char *spell_real(char text[static G_ASCII_DTOSTR_BUF_SIZE], double real) {
    double size = fabs(real);
    if (size < 1e9 || size >= 1e19)
        return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, size < 1e9 ? "%.12g" : "%.15g",
                               real + 0.0);
    char *end = text + strlen(g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE,
                                              size < 1e12 ? "%.3f" : "%.2f", real));
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return text;
}

static void digest_cell(GChecksum *digest, const SqlValue *value) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    bool is_real = value->type == SQL_REAL;
    const char *bytes = is_real ? spell_real(number, value->real) : value->text;
    gint32 head[] = {is_real ? SQL_INTEGER : (gint32)value->type,
                     is_real ? (gint32)strlen(bytes) : value->length};
    g_checksum_update(digest, (const guchar *)head, sizeof head);
    g_checksum_update(digest, (const guchar *)bytes, head[1]);
}

// `digest` is a SHA-256, which it resets.
static guint64 sql_row_hash(const SqlValue *values, int width, GChecksum *digest) {
    g_checksum_reset(digest);
    for (int i = 0; i < width; i++)
        digest_cell(digest, &values[i]);
    guint64 hash[4];
    g_checksum_get_digest(digest, (guint8 *)hash, &(gsize){sizeof hash});
    return hash[0];
}

static guint64 sum_of(const GArray *rows) {
    guint64 sum = 0;
    for (guint i = 0; i < rows->len; i++)
        sum += g_array_index(rows, guint64, i);
    return sum;
}

// The same whatever the order of the rows.
static char *sql_rows_key(const GArray *rows) {
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum_of(rows));
}

// A bool for each row: whether the next one, if any, must come after it. `upwards` and `downwards`
// are the same query's rows with their ties broken each way.
// A run of ties ends where both lists have had the same rows. That says nothing when an OFFSET cuts
// into the first run, so then no rows count as tied.
static GArray *sql_tie_ends(const GArray *upwards, const GArray *downwards, bool has_offset) {
    GArray *ends = g_array_sized_new(FALSE, FALSE, sizeof(bool), upwards->len);
    bool is_cut = has_offset && sum_of(upwards) != sum_of(downwards);
    guint64 gap = 0;
    for (guint i = 0; i < upwards->len; i++) {
        gap += g_array_index(upwards, guint64, i) - g_array_index(downwards, guint64, i);
        bool is_end = !gap || is_cut || i + 1 == upwards->len;
        g_array_append_val(ends, is_end);
    }
    return ends;
}

// The same whatever the order within each run of ties. With `ends` NULL, no rows tie.
static char *sql_order_key(const GArray *rows, const GArray *ends) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    guint64 sum = 0;
    for (guint i = 0; i < rows->len; i++) {
        sum += g_array_index(rows, guint64, i);
        if (!ends || i >= ends->len || g_array_index(ends, bool, i))
            g_checksum_update(digest, (const guchar *)&sum, sizeof sum);
    }
    return g_strdup(g_checksum_get_string(digest));
}

// Whether `rows` could stand in `all` from `offset` on, with the ties of `all` in some order.
static bool sql_rows_fit_ties(const GArray *rows, const GArray *all, const GArray *ends,
                              guint offset) {
    g_autoptr(GHashTable) spare = g_hash_table_new(g_int64_hash, g_int64_equal); // a count by row
    guint next = 0;
    for (guint i = 0; i < all->len && next < rows->len; i++) {
        guint64 *row = &g_array_index(all, guint64, i);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(spare, row));
        g_hash_table_insert(spare, row, GUINT_TO_POINTER(count + 1));
        if (!g_array_index(ends, bool, i))
            continue;
        for (; next < rows->len && (guint64)offset + next <= i; next++) {
            row = &g_array_index(rows, guint64, next);
            if (!(count = GPOINTER_TO_UINT(g_hash_table_lookup(spare, row))))
                return false;
            g_hash_table_insert(spare, row, GUINT_TO_POINTER(count - 1));
        }
        g_hash_table_remove_all(spare);
    }
    return next == rows->len;
}

enum { ROWS_SHOWN = 100, CHARACTERS_SHOWN = 200 };

static json_t *cell_to_json(const SqlValue *value) {
    if (value->type == SQL_INTEGER)
        return json_integer(value->integer);
    if (value->type == SQL_REAL || value->type == SQL_NULL)
        return json_number_or_null(value->type == SQL_NULL ? NAN : value->real);
    g_autofree char *text = value->type == SQL_BLOB ? g_strdup_printf("(%d bytes)", value->length)
                                                    : sql_value_excerpt(value, CHARACTERS_SHOWN);
    return json_string(text);
}

typedef struct {
    SqlConnection *connection;
    json_t *shown; // the first rows; NULL where they are not wanted
    GArray *hashes;
    GChecksum *digest;
    gint64 bytes;   // of the rows so far
    bool has_value; // some cell is not NULL
} RowReading;

static bool take_row(void *payload, const SqlValue *values, int width) {
    RowReading *reading = payload;
    json_t *row = reading->shown && reading->hashes->len < ROWS_SHOWN ? json_array() : NULL;
    guint64 hash = sql_row_hash(values, width, reading->digest);
    g_array_append_val(reading->hashes, hash);
    for (int i = 0; i < width; i++) {
        reading->has_value |= values[i].type != SQL_NULL;
        reading->bytes += MAX(values[i].length, (int)sizeof hash);
        if (row)
            json_array_append_new(row, cell_to_json(&values[i]));
    }
    if (row)
        json_array_append_new(reading->shown, row);
    if (reading->bytes > LIMIT_SQL_RESULT_BYTES)
        reading->connection->excess = PAST_SIZE;
    return !reading->connection->excess;
}

// Their hashes, or NULL after an error.
static GArray *read_rows(const char *query, RowReading *reading) {
    g_autoptr(GArray) hashes = reading->hashes = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    reading->digest = digest;
    return sql_read(reading->connection, query, take_row, reading) ? g_steal_pointer(&hashes)
                                                                   : NULL;
}

static GArray *rows_of(SqlConnection *connection, const char *query) {
    return read_rows(query, &(RowReading){connection});
}

static GArray *rows_untied(SqlConnection *connection, const char *query, SqlSorting sorting,
                           bool upwards) {
    g_autofree char *untied = sql_with_ties_broken(connection, query, sorting, upwards);
    return rows_of(connection, untied);
}

// Where each run of ties ends, in a query that sorts. NULL where that cannot be told.
static GArray *find_ties(SqlConnection *connection, const char *query) {
    SqlSorting sorting = sql_sorting(query);
    g_autoptr(GArray) up = sorting.end ? rows_untied(connection, query, sorting, true) : NULL;
    g_autoptr(GArray) down = up ? rows_untied(connection, query, sorting, false) : NULL;
    return down && down->len == up->len ? sql_tie_ends(up, down, sorting.has_offset) : NULL;
}

// SQLite's error, when it must take words in double quotes for names; else NULL.
static char *quoting_error(SqlConnection *connection, const char *query, QuotedRole most) {
    g_autofree char *strict = connection->engine->takes_names_for_text && strchr(query, '"')
                                  ? sql_with_strict_names(connection, query, most)
                                  : NULL;
    return strict && !connection->engine->compiles(connection, strict)
               ? g_strdup(connection->message)
               : NULL;
}

static json_t *explain(const SqlConnection *connection) {
    g_autofree char *why = sql_explain_failure(connection);
    json_t *result = json_pack("{so}", "error", json_text_or_null(why));
    if (connection->excess == PAST_TIME)
        json_object_set_new(result, "timed_out", json_true());
    return result;
}

static json_t *run_query(SqlConnection *connection, const char *query) {
    g_autoptr(json_t) rows = json_array();
    RowReading reading = {connection, rows};
    g_autoptr(GArray) hashes = read_rows(query, &reading);
    if (!hashes)
        return explain(connection);
    json_t *columns = json_incref(connection->columns);
    g_autofree char *misnamed = quoting_error(connection, query, QUOTED_NAME);
    g_autofree char *doubt = quoting_error(connection, query, QUOTED_EITHER);
    bool sorts = hashes->len > 1 && sql_sorting(query).end;
    g_autoptr(GArray) ties = sorts ? find_ties(connection, query) : NULL;
    g_autofree char *key = sql_rows_key(hashes);
    g_autofree char *sequence = sql_order_key(hashes, NULL);
    g_autofree char *order = sorts ? sql_order_key(hashes, ties) : NULL;
    return json_pack("{so sO sI ss ss ss* sb ss* sb}", "columns", columns, "rows", rows,
                     "row_count", (json_int_t)hashes->len, "key", key, "sequence", sequence,
                     "order", order, "is_empty", !reading.has_value, "misnamed", misnamed,
                     "is_doubtful", doubt != NULL);
}

QueryResult sql_result_decode(const json_t *stored) {
    return (QueryResult){.was_tried = stored != NULL,
                         .error = json_text_at(stored, "error"),
                         .timed_out = json_is_true(json_object_get(stored, "timed_out")),
                         .columns = json_object_get(stored, "columns"),
                         .rows = json_object_get(stored, "rows"),
                         .row_count = json_count_at(stored, "row_count"),
                         .key = json_text_at(stored, "key"),
                         .sequence = json_text_at(stored, "sequence"),
                         .order = json_text_at(stored, "order"),
                         .is_empty = json_is_true(json_object_get(stored, "is_empty")),
                         .misnamed = json_text_at(stored, "misnamed"),
                         .is_doubtful = json_is_true(json_object_get(stored, "is_doubtful")),
                         .fits = json_is_true(json_object_get(stored, "fits"))};
}

typedef struct {
    const char *query;
    const char *other; // NULL unless the query is only to be compared with this one
    SqlComparison comparison;
} QueryJob;

static json_t *compare_order(SqlConnection *connection, const QueryJob *job) {
    g_autoptr(GArray) own = rows_of(connection, job->query);
    g_autoptr(GArray) sorted = own ? rows_of(connection, job->other) : NULL;
    if (!sorted)
        return explain(connection);
    g_autoptr(GArray) ties = find_ties(connection, job->other);
    g_autofree char *given = sql_order_key(own, ties);
    g_autofree char *wanted = sql_order_key(sorted, ties);
    return json_pack("{sb}", "fits", g_str_equal(given, wanted));
}

// The outermost LIMIT may keep any rows of a tie.
static bool fits_outer_cut(SqlConnection *connection, const GArray *own, const char *query,
                           SqlSorting cut) {
    g_autoptr(GArray) kept = rows_of(connection, query);
    g_autofree char *uncut = g_strndup(query, (gsize)(cut.end - query));
    g_autoptr(GArray) all = kept && kept->len == own->len ? rows_of(connection, uncut) : NULL;
    g_autoptr(GArray) ties = all ? find_ties(connection, uncut) : NULL;
    return ties && ties->len == all->len && sql_rows_fit_ties(own, all, ties, cut.offset);
}

// One in a subquery is tried with its ties broken each way.
static bool fits_inner_cut(SqlConnection *connection, const GArray *own, const char *query,
                           SqlSorting cut) {
    bool fits = false;
    for (int upwards = 0; upwards < 2 && !fits; upwards++) {
        g_autofree char *untied = sql_with_ties_broken(connection, query, cut, upwards);
        g_autoptr(GArray) rows = rows_of(connection, untied);
        if (!rows || rows->len != own->len)
            continue;
        bool sorts = sql_sorting(untied).is_outermost;
        g_autoptr(GArray) ties = sorts ? find_ties(connection, untied) : NULL;
        g_autofree char *given = sorts ? sql_order_key(own, ties) : sql_rows_key(own);
        g_autofree char *wanted = sorts ? sql_order_key(rows, ties) : sql_rows_key(rows);
        fits = g_str_equal(given, wanted);
    }
    return fits;
}

static json_t *compare_cut(SqlConnection *connection, const QueryJob *job) {
    g_autoptr(GArray) own = rows_of(connection, job->query);
    g_autoptr(GArray) cuts = sql_cuts(job->other);
    bool fits = false;
    for (guint i = 0; own && i < cuts->len && !fits; i++) {
        SqlSorting cut = g_array_index(cuts, SqlSorting, i);
        fits =
            (cut.is_outermost ? fits_outer_cut : fits_inner_cut)(connection, own, job->other, cut);
    }
    return json_pack("{sb}", "fits", fits);
}

static json_t *do_job(SqlConnection *connection, const QueryJob *job) {
    connection->engine->confine(connection);
    if (!job->other)
        return run_query(connection, job->query);
    return job->comparison == SQL_FITS_ORDER ? compare_order(connection, job)
                                             : compare_cut(connection, job);
}

// SQLite counts its heap for the whole process, so a query that seems to need too much is tried
// again with no other beside it. One whose file changed under it is tried again with locks.
static json_t *run_job(const SqlDatabase *database, const QueryJob *job, const QueryLimits *limits,
                       GError **error) {
    static pthread_rwlock_t heap = PTHREAD_RWLOCK_INITIALIZER;
    for (bool must_lock = false, is_alone = false;;) {
        g_autoptr(SqlConnection) connection =
            sql_database_connect(database, limits, must_lock, error);
        if (!connection)
            return NULL;
        if (is_alone)
            pthread_rwlock_wrlock(&heap);
        else
            pthread_rwlock_rdlock(&heap);
        g_autoptr(json_t) result = do_job(connection, job);
        pthread_rwlock_unlock(&heap);
        if (connection->failure) {
            g_propagate_error(error, g_steal_pointer(&connection->failure));
            return NULL;
        }
        if (connection->engine->was_disturbed(connection))
            must_lock = true;
        else if (connection->excess == PAST_HEAP && !is_alone)
            is_alone = true;
        else
            return g_steal_pointer(&result);
    }
}

json_t *sql_run(const SqlDatabase *database, const char *query, const QueryLimits *limits,
                GError **error) {
    return run_job(database, &(QueryJob){query}, limits, error);
}

json_t *sql_compare(const SqlDatabase *database, const char *query, const char *other,
                    SqlComparison comparison, const QueryLimits *limits, GError **error) {
    return run_job(database, &(QueryJob){query, other, comparison}, limits, error);
}
