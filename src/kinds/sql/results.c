#include "kinds/sql/results.h"

#include "kinds/sql/query_text.h"
#include "kinds/sql/sql_problem.h"

typedef struct {
    CallScheduler *calls;
    const Problem *problem;
    const char *text;
    const char *other; // a query that it is compared with, or NULL
    SqlComparison comparison;
} SqlQuestion;

static json_t *compute(const void *payload, GError **error) {
    const SqlQuestion *query = payload;
    QueryLimits limits = sql_problem_limits(query->problem, query->calls);
    const SqlDatabase *database = sql_problem_of(query->problem)->database;
    return query->other
               ? sql_compare(database, query->text, query->other, query->comparison, &limits, error)
               : sql_run(database, query->text, &limits, error);
}

// By way of the journal, under `question`. The result lasts as long as the scheduler.
static QueryResult ask(const json_t *question, const SqlQuestion *query, GError **error) {
    return sql_result_decode(scheduler_compute(query->calls, question, compute, query, error));
}

QueryResult result_of_query(CallScheduler *calls, const Problem *problem, const char *query,
                            GError **error) {
    g_autoptr(json_t) question =
        json_pack("[ss?s?s]", "sql result", json_text_at(problem->fields, "database"),
                  json_text_at(problem->shown, "database"), query);
    return *error ? (QueryResult){0} : ask(question, &(SqlQuestion){calls, problem, query}, error);
}

bool result_fits_order(CallScheduler *calls, const Problem *problem, const char *query,
                       const char *sorter, GError **error) {
    QueryResult given = result_of_query(calls, problem, query, error);
    QueryResult wanted = result_of_query(calls, problem, sorter, error);
    if (!wanted.order || g_strcmp0(given.sequence, wanted.sequence) == 0 ||
        g_strcmp0(given.order, wanted.order) == 0)
        return !*error;
    if (g_str_equal(wanted.order, wanted.sequence)) // no rows tie
        return false;
    g_autoptr(json_t) question = json_pack("[sss?]", "sql order", wanted.order, given.sequence);
    return ask(question, &(SqlQuestion){calls, problem, query, sorter, SQL_FITS_ORDER}, error).fits;
}

char *result_key(const QueryResult *result, const char *query) {
    if (!result->is_empty)
        return g_strdup(result->key);
    g_autofree char *normal = sql_normalised(query);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, normal, -1);
}

// Only the outermost ORDER BY of a gold query asks for an order.
bool result_matches_gold(CallScheduler *calls, const Problem *problem, const char *query,
                         const char *gold, GError **error) {
    QueryResult given = result_of_query(calls, problem, query, error);
    QueryResult wanted = result_of_query(calls, problem, gold, error);
    if (!wanted.key || json_array_size(given.columns) != json_array_size(wanted.columns))
        return false;
    if (g_strcmp0(given.key, wanted.key) == 0)
        return !sql_sorting(gold).is_outermost ||
               result_fits_order(calls, problem, query, gold, error);
    g_autoptr(GArray) cuts = sql_cuts(gold);
    if (!cuts->len)
        return false;
    g_autoptr(json_t) question =
        json_pack("[ss?s?ss]", "sql ties", json_text_at(problem->fields, "database"),
                  json_text_at(problem->shown, "database"), query, gold);
    return ask(question, &(SqlQuestion){calls, problem, query, gold, SQL_FITS_CUT}, error).fits;
}
