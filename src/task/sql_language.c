// A query passes when it runs, and is right when its result is that of a gold query.
#include "base/error.h"
#include "read/json_answer.h"
#include "task/check.h"
#include "task/sql_database.h"

typedef struct {
    CallScheduler *calls; // NULL outside a run
    const Problem *problem;
    const char *text;
} Query;

static bool may_go_on(void *calls, GError **error) {
    return scheduler_may_go_on(calls, error);
}

static json_t *compute(const void *payload, GError **error) {
    const Query *query = payload;
    SqlPatience patience = {query->problem->task->check_timeout, query->calls ? may_go_on : NULL,
                            query->calls};
    return sql_run(json_text_at(query->problem->fields, "database"), query->text, &patience, error);
}

// NULL when it could not be tried, and then the check is broken.
static const json_t *run(Check *check, CallScheduler *calls, const Problem *problem,
                         const char *text) {
    g_autoptr(json_t) question =
        json_pack("[ss?s?s]", "sql", json_text_at(problem->fields, "database"),
                  json_text_at(problem->shown, "database"), text);
    return check->broken ? NULL
                         : scheduler_compute(calls, question, compute,
                                             &(Query){calls, problem, text}, &check->broken);
}

static void check_runs(Check *check, CallScheduler *calls, const Problem *problem,
                       const char *answer, const char *probes) {
    const json_t *result = run(check, calls, problem, answer);
    const char *fault = json_text_at(result, "error");
    check->outcome = !result ? CHECK_UNFINISHED : fault ? CHECK_FAILED : CHECK_ABSENT;
    check->feedback = fault ? g_strconcat("SQLite says: ", fault, NULL) : NULL;
    check->key = g_strdup(json_text_at(result, "key"));
    check->table = check->key ? json_copy((json_t *)result) : NULL;
    json_object_del(check->table, "key");
}

static json_t *gold_queries(const char *label) {
    json_t *list = list_literal_read(label);
    return list ? list : json_pack("[s]", label);
}

static void grade(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *label) {
    g_autoptr(json_t) golds = gold_queries(label);
    const char *key = json_text_at(run(check, calls, problem, answer), "key");
    check->outcome = CHECK_FAILED;
    for (size_t i = 0; key && i < json_array_size(golds) && check->outcome == CHECK_FAILED; i++) {
        const char *gold = json_string_value(json_array_get(golds, i));
        if (gold && g_strcmp0(key, json_text_at(run(check, calls, problem, gold), "key")) == 0)
            check->outcome = CHECK_PASSED;
    }
}

static bool check_label(const Problem *problem, const char *label, GError **error) {
    g_autoptr(json_t) golds = gold_queries(label);
    g_autofree char *fault = g_strdup("there is none");
    for (size_t i = 0; i < json_array_size(golds) && json_is_string(json_array_get(golds, i));
         i++) {
        g_autoptr(json_t) result =
            compute(&(Query){NULL, problem, json_string_value(json_array_get(golds, i))}, error);
        if (!json_text_at(result, "error"))
            return result != NULL;
        g_free(fault);
        fault = g_strdup(json_text_at(result, "error"));
    }
    return fail(error, ERROR_USAGE, "no query of the label runs: %s", fault);
}

// Spider and its like name a database, which lies in a folder beside the questions.
static void adapt_row(json_t *row, const char *label, const char *folder) {
    static const char *const labels[] = {"queries", "sql", "SQL", "gold"};
    const char *name = json_text_at(row, json_text_at(row, "db") ? "db" : "db_id");
    for (int nested = 0; nested < 2 && name && !json_object_get(row, "database"); nested++) {
        g_autofree char *path =
            g_strconcat("database/", nested ? name : "", nested ? "/" : "", name, ".sqlite", NULL);
        g_autofree char *whole = g_build_filename(folder, path, NULL);
        if (g_file_test(whole, G_FILE_TEST_EXISTS))
            json_object_set_new(row, "database", json_string(path));
    }
    for (size_t i = 0; label && i < G_N_ELEMENTS(labels) && !json_object_get(row, label); i++)
        json_object_set(row, label, json_object_get(row, labels[i]));
}

const Language sql_language = {
    .name = "sql",
    .path = "database",
    .check = check_runs,
    .grade = grade,
    .adapt_row = adapt_row,
    .describe_file = sql_describe,
    .check_label = check_label,
};
