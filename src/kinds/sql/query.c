// Runs a query that nobody vouches for, within limits.
#include "base/limits.h"
#include "base/text.h"
#include "kinds/sql/database.h"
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

static void digest_cell(GChecksum *digest, sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *bytes = type == SQLITE_FLOAT
                            ? spell_real(number, sqlite3_column_double(statement, column))
                            : sql_text_at(statement, column);
    gint32 head[] = {type == SQLITE_FLOAT ? SQLITE_INTEGER : type,
                     type == SQLITE_FLOAT ? (gint32)strlen(bytes)
                                          : sqlite3_column_bytes(statement, column)};
    g_checksum_update(digest, (const guchar *)head, sizeof head);
    g_checksum_update(digest, (const guchar *)bytes, head[1]);
}

// Of the statement's current row. `digest` is a SHA-256, which it resets.
static guint64 sql_row_hash(sqlite3_stmt *statement, GChecksum *digest) {
    g_checksum_reset(digest);
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        digest_cell(digest, statement, i);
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

typedef enum { WITHIN_LIMITS, PAST_TIME, PAST_HEAP, PAST_SIZE } Excess;

typedef struct {
    const QueryLimits *limits;
    gint64 deadline, most_heap;
    Excess excess;
    GError **error;
} LimitWatch;

static int must_stop(void *payload) {
    LimitWatch *watch = payload;
    watch->excess = sqlite3_memory_used() > watch->most_heap   ? PAST_HEAP
                    : g_get_monotonic_time() > watch->deadline ? PAST_TIME
                                                               : watch->excess;
    const QueryLimits *limits = watch->limits;
    return watch->excess || *watch->error ||
           (limits->may_go_on && !limits->may_go_on(limits->payload, watch->error));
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

static json_t *cell_to_json(sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT || type == SQLITE_NULL)
        return json_number_or_null(type == SQLITE_NULL ? NAN
                                                       : sqlite3_column_double(statement, column));
    g_autofree char *text =
        type == SQLITE_BLOB ? g_strdup_printf("(%d bytes)", sqlite3_column_bytes(statement, column))
                            : sql_excerpt_at(statement, column, CHARACTERS_SHOWN);
    return json_string(text);
}

typedef struct {
    json_t *rows; // the first ones
    bool has_value;
} Shown;

// Their hashes, or NULL after an error. `shown` may be NULL.
static GArray *read_rows(sqlite3_stmt *statement, LimitWatch *watch, Shown *shown) {
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    gint64 bytes = 0;
    int width = sqlite3_column_count(statement);
    int code = SQLITE_OK;
    while (!watch->excess && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        json_t *row = shown && hashes->len < ROWS_SHOWN ? json_array() : NULL;
        for (int i = 0; shown && i < width; i++) {
            shown->has_value |= sqlite3_column_type(statement, i) != SQLITE_NULL;
            if (row)
                json_array_append_new(row, cell_to_json(statement, i));
        }
        if (row)
            json_array_append_new(shown->rows, row);
        guint64 hash = sql_row_hash(statement, digest);
        g_array_append_val(hashes, hash);
        for (int i = 0; i < width; i++)
            bytes += MAX(sqlite3_column_bytes(statement, i), (int)sizeof hash);
        watch->excess = bytes > LIMIT_SQL_RESULT_BYTES ? PAST_SIZE : watch->excess;
    }
    return code == SQLITE_DONE ? g_steal_pointer(&hashes) : NULL;
}

// Each run of a statement has the whole of the time.
static void start_clock(LimitWatch *watch) {
    watch->deadline = g_get_monotonic_time() + (gint64)(watch->limits->seconds * G_USEC_PER_SEC);
}

static GArray *rows_of(sqlite3 *database, const char *query, LimitWatch *watch) {
    g_autoptr(sqlite3_stmt) statement = NULL;
    start_clock(watch);
    sqlite3_prepare_v2(database, query, -1, &statement, NULL);
    return statement ? read_rows(statement, watch, NULL) : NULL;
}

static GArray *rows_untied(sqlite3 *database, const char *query, SqlSorting sorting, bool upwards,
                           LimitWatch *watch) {
    g_autofree char *untied = sql_with_ties_broken(database, query, sorting, upwards);
    return rows_of(database, untied, watch);
}

// Where each run of ties ends, in a query that sorts. NULL where that cannot be told.
static GArray *find_ties(sqlite3 *database, const char *query, LimitWatch *watch) {
    SqlSorting sorting = sql_sorting(query);
    g_autoptr(GArray) up = sorting.end ? rows_untied(database, query, sorting, true, watch) : NULL;
    g_autoptr(GArray) down = up ? rows_untied(database, query, sorting, false, watch) : NULL;
    return down && down->len == up->len ? sql_tie_ends(up, down, sorting.has_offset) : NULL;
}

// SQLite's error, when it must take words in double quotes for names; else NULL.
static char *quoting_error(sqlite3 *database, const char *query, QuotedRole most) {
    g_autofree char *strict =
        strchr(query, '"') ? sql_with_strict_names(database, query, most) : NULL;
    g_autoptr(sqlite3_stmt) statement = NULL;
    return strict && sqlite3_prepare_v2(database, strict, -1, &statement, NULL) == SQLITE_ERROR
               ? g_utf8_make_valid(sqlite3_errmsg(database), -1)
               : NULL;
}

static json_t *refusal(const char *why) {
    return json_pack("{so}", "error", json_text_or_null(why));
}

// SQLite may quote a cell, as in "JSON path error near '...'", and a cell may be a credential.
static char *compile_error(sqlite3 *database, const char *query) {
    const char *message = sqlite3_errmsg(database);
    const char *open = strchr(message, '\'');
    const char *close = strrchr(message, '\'');
    g_autofree char *quoted = open != close ? g_strndup(open + 1, (gsize)(close - open - 1)) : NULL;
    return quoted && !strstr(query, quoted)
               ? g_strdup_printf("%.*sa value of the database", (int)(open - message), message)
               : g_strdup(message);
}

static json_t *explain(sqlite3 *database, const char *query, const LimitWatch *watch) {
    g_autofree char *why =
        watch->excess == PAST_TIME
            ? g_strdup_printf("the query timed out after %g s", watch->limits->seconds)
        : watch->excess == PAST_HEAP ? g_strdup_printf("the query needs more than %d MiB of memory",
                                                       LIMIT_SQL_HEAP_BYTES >> 20)
        : watch->excess == PAST_SIZE
            ? g_strdup_printf("the result is larger than %d MiB", LIMIT_SQL_RESULT_BYTES >> 20)
        : sqlite3_errcode(database) == SQLITE_AUTH
            ? g_strdup("not authorized: the query may only read")
            : compile_error(database, query);
    json_t *result = refusal(why);
    if (watch->excess == PAST_TIME)
        json_object_set_new(result, "timed_out", json_true());
    return result;
}

static json_t *result_of(sqlite3 *database, sqlite3_stmt *statement, const char *query,
                         LimitWatch *watch) {
    g_autofree char *misnamed = quoting_error(database, query, QUOTED_NAME);
    g_autofree char *doubt = quoting_error(database, query, QUOTED_EITHER);
    g_autoptr(json_t) rows = json_array();
    Shown shown = {rows};
    g_autoptr(GArray) hashes = read_rows(statement, watch, &shown);
    if (!hashes)
        return explain(database, query, watch);
    json_t *columns = json_array();
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        json_array_append_new(columns, json_text_or_null(sqlite3_column_name(statement, i)));
    bool sorts = hashes->len > 1 && sql_sorting(query).end;
    g_autoptr(GArray) ties = sorts ? find_ties(database, query, watch) : NULL;
    g_autofree char *key = sql_rows_key(hashes);
    g_autofree char *sequence = sql_order_key(hashes, NULL);
    g_autofree char *order = sorts ? sql_order_key(hashes, ties) : NULL;
    return json_pack("{so sO sI ss ss ss* sb ss* sb}", "columns", columns, "rows", rows,
                     "row_count", (json_int_t)hashes->len, "key", key, "sequence", sequence,
                     "order", order, "is_empty", !shown.has_value, "misnamed", misnamed,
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

static json_t *run_query(sqlite3 *database, const char *query, LimitWatch *watch) {
    g_autoptr(sqlite3_stmt) statement = NULL;
    g_autoptr(sqlite3_stmt) second = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(database, query, -1, &statement, &rest) != SQLITE_OK)
        return explain(database, query, watch);
    if (!statement || sqlite3_prepare_v2(database, rest, -1, &second, NULL) != SQLITE_OK || second)
        return refusal("give exactly one query");
    if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
        return refusal("not authorized: the query may only read");
    if (sqlite3_bind_parameter_count(statement)) {
        const char *name = sqlite3_bind_parameter_name(statement, 1);
        g_autofree char *why = g_strdup_printf(
            "the parameter %s has no value; write the value in the query", name ? name : "?");
        return refusal(why);
    }
    return result_of(database, statement, query, watch);
}

static json_t *compare_order(sqlite3 *database, const QueryJob *job, LimitWatch *watch) {
    g_autoptr(GArray) own = rows_of(database, job->query, watch);
    g_autoptr(GArray) sorted = own ? rows_of(database, job->other, watch) : NULL;
    if (!sorted)
        return explain(database, job->query, watch);
    g_autoptr(GArray) ties = find_ties(database, job->other, watch);
    g_autofree char *given = sql_order_key(own, ties);
    g_autofree char *wanted = sql_order_key(sorted, ties);
    return json_pack("{sb}", "fits", g_str_equal(given, wanted));
}

// The outermost LIMIT may keep any rows of a tie.
static bool fits_outer_cut(sqlite3 *database, const GArray *own, const char *query, SqlSorting cut,
                           LimitWatch *watch) {
    g_autoptr(GArray) kept = rows_of(database, query, watch);
    g_autofree char *uncut = g_strndup(query, (gsize)(cut.end - query));
    g_autoptr(GArray) all = kept && kept->len == own->len ? rows_of(database, uncut, watch) : NULL;
    g_autoptr(GArray) ties = all ? find_ties(database, uncut, watch) : NULL;
    return ties && ties->len == all->len && sql_rows_fit_ties(own, all, ties, cut.offset);
}

// One in a subquery is tried with its ties broken each way.
static bool fits_inner_cut(sqlite3 *database, const GArray *own, const char *query, SqlSorting cut,
                           LimitWatch *watch) {
    bool fits = false;
    for (int upwards = 0; upwards < 2 && !fits; upwards++) {
        g_autofree char *untied = sql_with_ties_broken(database, query, cut, upwards);
        g_autoptr(GArray) rows = rows_of(database, untied, watch);
        if (!rows || rows->len != own->len)
            continue;
        bool sorts = sql_sorting(untied).is_outermost;
        g_autoptr(GArray) ties = sorts ? find_ties(database, untied, watch) : NULL;
        g_autofree char *given = sorts ? sql_order_key(own, ties) : sql_rows_key(own);
        g_autofree char *wanted = sorts ? sql_order_key(rows, ties) : sql_rows_key(rows);
        fits = g_str_equal(given, wanted);
    }
    return fits;
}

static json_t *compare_cut(sqlite3 *database, const QueryJob *job, LimitWatch *watch) {
    g_autoptr(GArray) own = rows_of(database, job->query, watch);
    g_autoptr(GArray) cuts = sql_cuts(job->other);
    bool fits = false;
    for (guint i = 0; own && i < cuts->len && !fits; i++) {
        SqlSorting cut = g_array_index(cuts, SqlSorting, i);
        fits = (cut.is_outermost ? fits_outer_cut : fits_inner_cut)(database, own, job->other, cut,
                                                                    watch);
    }
    return json_pack("{sb}", "fits", fits);
}

static json_t *run_watched(sqlite3 *database, const QueryJob *job, LimitWatch *watch) {
    enum { STEPS_BETWEEN_LOOKS = 100, LONGEST_PATTERN = 1000, MOST_COLUMNS = 250 };
    watch->excess = WITHIN_LIMITS;
    start_clock(watch);
    watch->most_heap = sqlite3_memory_used() + LIMIT_SQL_HEAP_BYTES;
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, LIMIT_SQL_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, LIMIT_SQL_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, LONGEST_PATTERN);
    sqlite3_limit(database, SQLITE_LIMIT_COLUMN, MOST_COLUMNS);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(database, authorise, NULL);
    sqlite3_progress_handler(database, STEPS_BETWEEN_LOOKS, must_stop, watch);
    if (!job->other)
        return run_query(database, job->query, watch);
    return (job->comparison == SQL_FITS_ORDER ? compare_order : compare_cut)(database, job, watch);
}

// SQLite counts its heap for the whole process, so a query that seems to need too much is tried
// again with no other beside it.
static json_t *run_in_heap(sqlite3 *database, const QueryJob *job, const QueryLimits *limits,
                           GError **error) {
    static pthread_rwlock_t heap = PTHREAD_RWLOCK_INITIALIZER;
    LimitWatch watch = {limits, .excess = PAST_HEAP, .error = error};
    json_t *result = NULL;
    for (int attempt = 0; attempt < 2 && watch.excess == PAST_HEAP && !*error; attempt++) {
        (attempt ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&heap);
        json_decref(result);
        result = run_watched(database, job, &watch);
        pthread_rwlock_unlock(&heap);
    }
    sqlite3_progress_handler(database, 0, NULL, NULL);
    return result;
}

static json_t *run_job(const char *path, const QueryJob *job, const QueryLimits *limits,
                       GError **error) {
    GError *cause = NULL;
    g_autoptr(json_t) result = NULL;
    for (int attempt = 0; !result && !cause; attempt++) {
        g_auto(SqlFile) file = sql_file_open(path, attempt > 0, &cause);
        result = file.database ? run_in_heap(file.database, job, limits, &cause) : NULL;
        if (sql_file_was_disturbed(&file))
            g_clear_pointer(&result, json_decref);
    }
    if (cause)
        g_propagate_error(error, cause);
    return cause ? NULL : g_steal_pointer(&result);
}

json_t *sql_run(const char *path, const char *query, const QueryLimits *limits, GError **error) {
    return run_job(path, &(QueryJob){query}, limits, error);
}

json_t *sql_compare(const char *path, const char *query, const char *other,
                    SqlComparison comparison, const QueryLimits *limits, GError **error) {
    return run_job(path, &(QueryJob){query, other, comparison}, limits, error);
}
