// A doubt about one column must not stand in the way of questions that it has no bearing on. So the
// files are imported with a guess, and only the winning query is held to account. It is run again
// on an import with every guess the other way, and its answer stands if the rows are the same.
#include "kinds/sql/import_review.h"

#include "base/error.h"
#include "kinds/sql/column_use.h"
#include "kinds/sql/query.h"
#include "kinds/sql/sql_problem.h"
#include "search/answers.h"

static char *misuse_of(const ColumnPlan *plan, const char *name, const char *query) {
    ColumnUse use = column_use_in(query, name, plan->code_width);
    if (plan->has_leading_zeros && use.meets_short_number)
        return g_strdup_printf("the column %s is text, with zeros in front; compare it with a text "
                               "in single quotes, or CAST it to INTEGER",
                               name);
    return plan->holds_only_words && use.is_computed
               ? g_strdup_printf("the column %s holds words, and no numbers to compute with", name)
               : NULL;
}

char *review_use_of_text(const Problem *problem, const char *query) {
    const Import *import = sql_problem_of(problem)->database->import;
    char *misuse = NULL;
    for (guint i = 0; import && i < import->tables->len; i++) {
        const ImportedTable *table = import->tables->pdata[i];
        bool is_read = query_has_name(query, table->name);
        for (guint j = 0; is_read && !misuse && table->columns[j]; j++)
            if (table->plans[j].type == COLUMN_TEXT)
                misuse = misuse_of(&table->plans[j], table->columns[j], query);
    }
    return misuse;
}

typedef struct {
    const Search *search;
    const char *query;
} Rerun;

static json_t *compare_readings(const void *payload, GError **error) {
    const Rerun *rerun = payload;
    const Problem *problem = rerun->search->problem;
    const SqlDatabase *database = sql_problem_of(problem)->database;
    CellNotation flipped = database->import->notation;
    flipped.flips_guesses = true;
    g_autoptr(SqlDatabase) other =
        sql_database_open(database->location, NULL, flipped, problem->task->state, error);
    QueryLimits limits = sql_problem_limits(problem, NULL);
    g_autoptr(json_t) first = other ? sql_run(database, rerun->query, &limits, error) : NULL;
    g_autoptr(json_t) second = first ? sql_run(other, rerun->query, &limits, error) : NULL;
    QueryResult results[] = {sql_result_decode(first), sql_result_decode(second)};
    bool agree = results[0].key && g_strcmp0(results[0].key, results[1].key) == 0 &&
                 g_strcmp0(results[0].order, results[1].order) == 0;
    return second ? json_pack("{sb}", "agree", agree) : NULL;
}

static bool depends_on_guesses(Search *search, const char *query, GError **error) {
    g_autoptr(json_t) question = json_pack("[sss]", "sql readings", search->problem->text, query);
    const json_t *found = scheduler_compute(search->calls, question, compare_readings,
                                            &(Rerun){search, query}, error);
    return json_is_false(json_object_get(found, "agree"));
}

static bool is_barred(const ImportedTable *table, guint column, ColumnUse use, const char *query) {
    const ColumnPlan *plan = &table->plans[column];
    if (plan->mixes_units)
        return (use.is_computed || use.is_compared || use.is_sorted) &&
               !query_has_name(query, table->notes[column]);
    return (plan->bar >= BARS_ARITHMETIC && use.is_computed) ||
           (plan->bar >= BARS_COMPARING && use.is_compared) ||
           (plan->bar == BARS_SORTING && (use.is_sorted || use.is_dated));
}

static void review_table(Search *search, const ImportedTable *table, const char *query,
                         GString *doubts, GError **error) {
    if (table->warning)
        json_append_printf(search->report.warnings, "in %s, %s", table->name, table->warning);
    bool takes_all = query_takes_all_columns(query);
    for (guint i = 0; table->columns[i] && !*error; i++) {
        const ColumnPlan *plan = &table->plans[i];
        ColumnUse use = column_use_in(query, table->columns[i], 0);
        g_autofree char *subject =
            g_strdup_printf("the column %s of %s", table->columns[i], table->name);
        if (is_barred(table, i, use, query))
            fail(error, ERROR_USAGE, "%s %s, so this query would give a wrong answer: %s", subject,
                 plan->bar_reason, query);
        if (plan->warning && use.is_named)
            json_append_printf(search->report.warnings, "%s %s", subject, plan->warning);
        if (plan->doubt && (use.is_named || takes_all))
            g_string_append_printf(doubts, "%s%s %s", doubts->len ? "\n" : "", subject,
                                   plan->doubt);
    }
}

void review_winner(Search *search) {
    const Import *import = sql_problem_of(search->problem)->database->import;
    const Thought *winner = answer_best(search);
    const Check *check = answer_check(search, winner);
    if (import && import->warning)
        json_append_printf(search->report.warnings, "%s", import->warning);
    if (!import || !check || !check->details)
        return;
    g_autoptr(GString) doubts = g_string_new(NULL);
    GError *error = NULL;
    for (guint i = 0; i < import->tables->len && !error; i++) {
        const ImportedTable *table = import->tables->pdata[i];
        if (query_has_name(winner->answer, table->name))
            review_table(search, table, winner->answer, doubts, &error);
    }
    if (!error && doubts->len && depends_on_guesses(search, winner->answer, &error))
        fail(&error, ERROR_USAGE, "the answer depends on a guess: %s", doubts->str);
    if (!error)
        return;
    g_clear_error(&search->stop); // a spent budget must not hide it
    search->stop = error;
}
