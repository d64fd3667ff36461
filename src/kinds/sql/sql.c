// A query passes when it runs, and is right when its result is that of a gold query.
#include "base/error.h"
#include "base/fence.h"
#include "base/pattern.h"
#include "base/text.h"
#include "kinds/sql/import_review.h"
#include "kinds/sql/misplaced_columns.h"
#include "kinds/sql/missing_joins.h"
#include "kinds/sql/misspelt_names.h"
#include "kinds/sql/real_division.h"
#include "kinds/sql/results.h"
#include "kinds/sql/sql_problem.h"
#include "kinds/sql/view.h"
#include "kinds/sql/vote.h"
#include "read/answers/json_answer.h"
#include "read/reply/cleanup.h"
#include "read/table/table_writer.h"
#include "search/answers.h"

#include <errno.h>
#include <unistd.h>

static void finish_loading(Task *task) {
    task_add_prompts(task, "base/tables");
    task_set_kind(task, task->kind, import_cache_new());
    // A user's examples take the place of the built-in ones.
    for (PromptId id = 0; task->prompts.examples && task->prompts.names[id]; id++) {
        Prompt *prompt = &task->prompts.all[id];
        if ((id == PROMPT_ANSWER || id == PROMPT_REASON) && prompt->shots &&
            prompt->shots->file != task->prompts.examples->file)
            prompt->shots = NULL;
    }
}

// With no fence, a query may follow a label or a sentence, and be followed by others, as in
// "SQLQuery: SELECT ... SQLResult: ...".
static void find_query(Search *search, Thought *thought, const char *reply) {
    PATTERN(
        statement,
        "(?i)\\A\\s*+(?:--|/\\*|\\(|(?:select|with|values|table|insert|update|delete)\\b(?![^\\n]*:\\s*select))");
    PATTERN(
        labelled,
        "(?ims)(?::[*_`\\s]*+|^)((?:select\\s|with\\s+(?:recursive\\s+)?\\S+\\s*(?:as\\s*)?\\().*?)"
        "(?:`?\\s*\\z|(?<=;)`?[ \\t]*\\n|`?\\n\\s*\\**(?:sql ?result|result|answer|explanation)\\**:)");
    thought->answer = answer_read(&search->problem->reader, reply);
    if (thought->answer && pattern_matches(&statement, thought->answer))
        return;
    g_autofree char *spoken = strip_reasoning(reply);
    char *query = thought->answer ? pattern_first(&labelled, thought->answer, 1) : NULL;
    if (!query && !fence_find(spoken))
        query = pattern_first(&labelled, spoken, 1);
    if (query) {
        g_free(thought->answer);
        thought->answer = g_strchomp(query);
    }
}

static void read_answer(Search *search, Thought *thought, const char *reply) {
    const SqlProblem *state = sql_problem_of(search->problem);
    find_query(search, thought, reply);
    g_autofree char *query = g_steal_pointer(&thought->answer);
    if (!query)
        return;
    g_autofree char *respelt = respell_names(state->schema, state->tables, query);
    g_autofree char *question = sql_problem_question(search->problem);
    thought->answer = keep_fractions(respelt, question);
}

static char *mend(const Problem *problem, const char *query) {
    const SqlProblem *state = sql_problem_of(problem);
    return mend_joins(state->schema, state->tables, query);
}

// Why the query fails, or NULL.
static char *failure_of(const Problem *problem, const QueryResult *result, const char *query) {
    const SqlProblem *state = sql_problem_of(problem);
    const char *message = result->misnamed ? result->misnamed : result->error;
    if (!message)
        return review_use_of_text(problem, query);
    g_autofree char *advice = result->timed_out
                                  ? g_strdup("")
                                  : explain_misplaced_columns(state->schema, state->tables, query);
    return g_strconcat(state->engine->name, " says: ", message,
                       result->misnamed ? " (a string takes single quotes)" : "", advice, NULL);
}

static void check_runs(Check *check, CallScheduler *calls, const Problem *problem,
                       const char *answer) {
    QueryResult result = result_of_query(calls, problem, answer, &check->broken);
    check->timed_out = result.timed_out;
    check->feedback = result.was_tried ? failure_of(problem, &result, answer) : NULL;
    check->outcome = !result.was_tried ? CHECK_UNFINISHED
                     : check->feedback ? CHECK_FAILED
                                       : CHECK_ABSENT;
    if (check->outcome != CHECK_ABSENT)
        return;
    check->key = result_key(&result, answer);
    check->details = json_pack("{sOsOsI}", "columns", result.columns, "rows", result.rows,
                               "row_count", (json_int_t)result.row_count);
}

static json_t *gold_queries(const char *label) {
    json_t *list = list_literal_read(label);
    return list ? list : json_pack("[s]", label);
}

static void grade(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *label) {
    g_autoptr(json_t) golds = gold_queries(label);
    QueryResult result = result_of_query(calls, problem, answer, &check->broken);
    bool runs = result.key;
    check->timed_out = result.timed_out;
    check->outcome = CHECK_FAILED;
    for (size_t i = 0; runs && i < json_array_size(golds) && check->outcome == CHECK_FAILED; i++) {
        const char *gold = json_string_value(json_array_get(golds, i));
        if (gold && result_matches_gold(calls, problem, answer, gold, &check->broken))
            check->outcome = CHECK_PASSED;
    }
}

static bool check_label(const Problem *problem, const char *label, GError **error) {
    g_autoptr(json_t) golds = gold_queries(label);
    QueryLimits limits = sql_problem_limits(problem, NULL);
    g_autofree char *message = g_strdup("there is none");
    for (size_t i = 0; i < json_array_size(golds) && json_is_string(json_array_get(golds, i));
         i++) {
        g_autoptr(json_t) computed =
            sql_run(sql_problem_of(problem)->database, json_string_value(json_array_get(golds, i)),
                    &limits, error);
        QueryResult result = sql_result_decode(computed);
        if (!result.error)
            return result.was_tried;
        g_free(message);
        message = g_strdup(result.error);
    }
    return fail(error, ERROR_USAGE, "no query of the label runs: %s", message);
}

// Spider, BIRD and their like name a database, which lies in a folder beside the questions.
static void adapt_row(json_t *row, const char *label, const char *folder) {
    static const char *const labels[] = {"queries", "sql", "SQL", "gold"};
    static const char *const places[] = {"database", "dev_databases", "train_databases",
                                         "test_database", "databases"};
    const char *name = json_text_at(row, json_text_at(row, "db") ? "db" : "db_id");
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(places) && name && !json_object_get(row, "database");
         i++) {
        g_autofree char *file = g_strconcat(name, ".sqlite", NULL);
        g_autofree char *path = g_build_filename(places[i / 2], i % 2 ? name : "", file, NULL);
        g_autofree char *whole = g_build_filename(folder, path, NULL);
        if (g_file_test(whole, G_FILE_TEST_EXISTS))
            json_object_set_new(row, "database", json_string(path));
    }
    if (json_text_at(row, "evidence") && !json_object_get(row, "instructions"))
        json_object_set(row, "instructions", json_object_get(row, "evidence"));
    for (size_t i = 0; label && i < G_N_ELEMENTS(labels) && !json_object_get(row, label); i++)
        json_object_set(row, label, json_object_get(row, labels[i]));
}

static void note_cells(GPtrArray *notes, const json_t *cells) {
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        g_string_append(line, i ? " | " : "");
        if (json_is_string(cell))
            json_append_string(line, cell);
        else
            json_append_to(line, cell, JSON_DATA_PRECISION);
    }
    g_ptr_array_add(notes, g_string_free(line, FALSE));
}

// The tables that were chosen, and the winner's first rows unless they rest on a misreading.
static void add_result_fields(const Search *search, json_t *fields, GPtrArray *notes) {
    enum { ROWS_NOTED = 10 };
    const Check *check = answer_check(search, answer_best(search));
    json_t *table = check ? check->details : NULL;
    const SqlProblem *state = sql_problem_of(search->problem);
    if (state->shown && state->shown->len < state->tables->len) {
        json_t *names = json_array();
        for (guint i = 0; i < state->shown->len; i++)
            json_array_append_new(names, json_string(((SqlTable *)state->shown->pdata[i])->name));
        json_object_set_new(fields, "tables", names);
    }
    if (!table || error_is(search->stop, ERROR_USAGE))
        return;
    json_object_update(fields, table);
    gint64 count = json_count_at(table, "row_count");
    note_cells(notes, json_object_get(table, "columns"));
    for (gint64 i = 0; i < MIN(count, ROWS_NOTED); i++)
        note_cells(notes, json_array_get(json_object_get(table, "rows"), (size_t)i));
    g_ptr_array_add(notes,
                    g_strdup_printf("(%" G_GINT64_FORMAT " row%s)", count, text_plural(count)));
}

static bool save_rows(const Problem *problem, const char *answer, const char *path,
                      GError **error) {
    const SqlDatabase *database = sql_problem_of(problem)->database;
    TableFormat format;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_str_equal(path, "-"))
        return fail(error, ERROR_USAGE,
                    "--save-rows needs a file, as standard output has the query");
    if (!table_format_of(path, &format, error))
        return false;
    if (sql_database_has_file(database, path))
        return fail(error, ERROR_USAGE,
                    "--save-rows would overwrite %s, which the query reads; name another file",
                    path);
    if (access(folder, W_OK) != 0)
        return fail(error, ERROR_USAGE, "cannot write %s: %s", path, file_error_text(errno));
    QueryLimits limits = sql_problem_limits(problem, NULL);
    return !answer || sql_save_rows(database, answer, &limits, path, error);
}

const TaskKind sql_kind = {
    .name = "sql",
    .needed_field = "database",
    .finish_loading = finish_loading,
    .free_task_state = (GDestroyNotify)import_cache_free,
    .adapt_row = adapt_row,
    .path_field = "database",
    .describe_file = sql_problem_describe,
    .estimate = sql_view_estimate,
    .begin_search = sql_view_begin,
    .narrow_input = sql_view_narrow,
    .review_winner = review_winner,
    .tune_skips = "io refine",
    .fence = "sql",
    .build_request = sql_view_request,
    .read_answer = read_answer,
    .check = check_runs,
    .runs_answers = true,
    .mend = mend,
    .regroup_votes = sql_regroup_votes,
    .grade = grade,
    .check_label = check_label,
    .add_result_fields = add_result_fields,
    .save_rows = save_rows,
};
