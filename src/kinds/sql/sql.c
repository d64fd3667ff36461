// A query passes when it runs, and is right when its result is that of a gold query.
#include "base/error.h"
#include "base/text.h"
#include "kinds/sql/database.h"
#include "kinds/sql/query_text.h"
#include "read/answers/json_answer.h"
#include "search/answers.h"

typedef struct {
    CallScheduler *calls; // NULL outside a run
    const Problem *problem;
    const char *text;
    const char *other; // a query that it is compared with, or NULL
    SqlComparison comparison;
} SqlQuestion;

static bool may_go_on(void *calls, GError **error) {
    return scheduler_may_go_on(calls, error);
}

static json_t *compute(const void *payload, GError **error) {
    const SqlQuestion *query = payload;
    QueryLimits limits = {query->problem->task->checks.timeout, query->calls ? may_go_on : NULL,
                          query->calls};
    const char *path = json_text_at(query->problem->fields, "database");
    return query->other
               ? sql_compare(path, query->text, query->other, query->comparison, &limits, error)
               : sql_run(path, query->text, &limits, error);
}

// By way of the journal, under `question`. The result lasts as long as the scheduler.
static QueryResult ask(const json_t *question, const SqlQuestion *query, GError **error) {
    return sql_result_decode(scheduler_compute(query->calls, question, compute, query, error));
}

// Once there is an error, it is not tried.
static QueryResult run(CallScheduler *calls, const Problem *problem, const char *text,
                       GError **error) {
    g_autoptr(json_t) question =
        json_pack("[ss?s?s]", "sql result", json_text_at(problem->fields, "database"),
                  json_text_at(problem->shown, "database"), text);
    return *error ? (QueryResult){0} : ask(question, &(SqlQuestion){calls, problem, text}, error);
}

// Whether `text` gives its rows in an order that `sorter`, which gives the same rows, allows.
static bool fits_order(CallScheduler *calls, const Problem *problem, const char *text,
                       const char *sorter, GError **error) {
    QueryResult given = run(calls, problem, text, error);
    QueryResult wanted = run(calls, problem, sorter, error);
    if (!wanted.order || g_strcmp0(given.sequence, wanted.sequence) == 0 ||
        g_strcmp0(given.order, wanted.order) == 0)
        return !*error;
    if (g_str_equal(wanted.order, wanted.sequence)) // no rows tie
        return false;
    g_autoptr(json_t) question = json_pack("[sss?]", "sql order", wanted.order, given.sequence);
    return ask(question, &(SqlQuestion){calls, problem, text, sorter, SQL_FITS_ORDER}, error).fits;
}

// Any mistake may find nothing, so such a query has a key of its own.
static char *key_of(const QueryResult *result, const char *text) {
    if (!result->is_empty)
        return g_strdup(result->key);
    g_autofree char *normal = sql_normalised(text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, normal, -1);
}

static void check_runs(Check *check, CallScheduler *calls, const Problem *problem,
                       const char *answer) {
    QueryResult result = run(calls, problem, answer, &check->broken);
    const char *message = result.misnamed ? result.misnamed : result.error;
    check->outcome = !result.was_tried ? CHECK_UNFINISHED : message ? CHECK_FAILED : CHECK_ABSENT;
    check->timed_out = result.timed_out;
    check->feedback =
        message ? g_strconcat("SQLite says: ", message,
                              result.misnamed ? " (a string takes single quotes)" : "", NULL)
                : NULL;
    if (!result.was_tried || message)
        return;
    check->key = key_of(&result, answer);
    check->details = json_pack("{sOsOsI}", "columns", result.columns, "rows", result.rows,
                               "row_count", (json_int_t)result.row_count);
}

static json_t *gold_queries(const char *label) {
    json_t *list = list_literal_read(label);
    return list ? list : json_pack("[s]", label);
}

// Only the outermost ORDER BY of a gold query asks for an order.
static bool matches_gold(CallScheduler *calls, const Problem *problem, const char *answer,
                         const char *gold, GError **error) {
    QueryResult given = run(calls, problem, answer, error);
    QueryResult wanted = run(calls, problem, gold, error);
    if (!wanted.key || json_array_size(given.columns) != json_array_size(wanted.columns))
        return false;
    if (g_strcmp0(given.key, wanted.key) == 0)
        return !sql_sorting(gold).is_outermost || fits_order(calls, problem, answer, gold, error);
    g_autoptr(GArray) cuts = sql_cuts(gold);
    if (!cuts->len)
        return false;
    g_autoptr(json_t) question =
        json_pack("[ss?s?ss]", "sql ties", json_text_at(problem->fields, "database"),
                  json_text_at(problem->shown, "database"), answer, gold);
    return ask(question, &(SqlQuestion){calls, problem, answer, gold, SQL_FITS_CUT}, error).fits;
}

static void grade(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *label) {
    g_autoptr(json_t) golds = gold_queries(label);
    QueryResult result = run(calls, problem, answer, &check->broken);
    bool runs = result.key;
    check->timed_out = result.timed_out;
    check->outcome = CHECK_FAILED;
    for (size_t i = 0; runs && i < json_array_size(golds) && check->outcome == CHECK_FAILED; i++) {
        const char *gold = json_string_value(json_array_get(golds, i));
        if (gold && matches_gold(calls, problem, answer, gold, &check->broken))
            check->outcome = CHECK_PASSED;
    }
}

static bool check_label(const Problem *problem, const char *label, GError **error) {
    g_autoptr(json_t) golds = gold_queries(label);
    g_autofree char *message = g_strdup("there is none");
    for (size_t i = 0; i < json_array_size(golds) && json_is_string(json_array_get(golds, i));
         i++) {
        g_autoptr(json_t) computed = compute(
            &(SqlQuestion){NULL, problem, json_string_value(json_array_get(golds, i))}, error);
        QueryResult result = sql_result_decode(computed);
        if (!result.error)
            return result.was_tried;
        g_free(message);
        message = g_strdup(result.error);
    }
    return fail(error, ERROR_USAGE, "no query of the label runs: %s", message);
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

// The vote. Answers with one key may still differ in the order of what they give. A voter that
// sorts backs only the answers that keep its order, and one that does not backs them all. Each vote
// goes to the answer with the most backers, of those that the voter backs.

typedef struct Voter Voter;
struct Voter {
    Thought *thought;
    const Check *check;
    const char *key;
    bool is_doubtful; // it may have run by accident, so it only ever backs an answer that is not
    bool is_empty;    // it found nothing, so it loses a tie
    bool minds_order; // it backs an answer with the same key only if fits_order says so
    Voter *twin;      // the first with the same check and key, which speaks for it
    guint copies;     // that it speaks for
    guint backers;    // 0 unless it may be chosen
    Voter *choice;    // NULL when it has no vote
};

static Voter new_voter(Search *search, const AnswerVote *vote) {
    g_autoptr(GError) error = NULL;
    const char *answer = vote->thought->answer;
    QueryResult result = run(search->calls, search->problem, answer, &error);
    g_autofree char *key = key_of(&result, answer);
    bool has_own_key =
        g_strcmp0(key, vote->check->key) == 0; // a check of the user's may give another
    return (Voter){vote->thought,
                   vote->check,
                   vote->key,
                   .is_doubtful = result.is_doubtful,
                   .is_empty = result.is_empty && has_own_key,
                   .minds_order = result.order && has_own_key};
}

static bool backs(Search *search, const Voter *voter, const Voter *candidate) {
    if (!voter->minds_order || voter == candidate)
        return true;
    g_autoptr(GError) error = NULL;
    bool fits = fits_order(search->calls, search->problem, candidate->thought->answer,
                           voter->thought->answer, &error);
    search_note_error(search, error);
    return fits;
}

// `group` has the distinct voters with one key, in order.
static void choose_within(Search *search, const GPtrArray *group, bool allows_doubt) {
    Voter **voters = (Voter **)group->pdata;
    guint count = group->len;
    g_autofree bool *is_backing = g_new0(bool, (gsize)count *count); // by candidate, then voter
    for (gsize c = 0; c < count; c++)
        for (gsize v = 0; v < count && (allows_doubt || !voters[c]->is_doubtful); v++)
            if ((is_backing[c * count + v] = backs(search, voters[v], voters[c])))
                voters[c]->backers += voters[v]->copies;
    for (gsize v = 0; v < count; v++)
        for (gsize c = 0; c < count; c++)
            if (is_backing[c * count + v] &&
                (!voters[v]->choice || voters[c]->backers > voters[v]->choice->backers))
                voters[v]->choice = voters[c];
}

static void choose(Search *search, Voter *voters, guint count) {
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    bool all_are_doubtful = true;
    for (Voter *voter = voters; voter < voters + count; voter++) {
        all_are_doubtful &= voter->is_doubtful;
        if (!g_hash_table_contains(groups, voter->key))
            g_hash_table_insert(groups, (char *)voter->key, g_ptr_array_new());
        GPtrArray *group = g_hash_table_lookup(groups, voter->key);
        guint place = 0;
        while (place < group->len && ((Voter *)group->pdata[place])->check != voter->check)
            place++;
        if (place == group->len)
            g_ptr_array_add(group, voter);
        voter->twin = group->pdata[place];
        voter->twin->copies++;
    }
    for (Voter *voter = voters; voter < voters + count; voter++) {
        const GPtrArray *group = g_hash_table_lookup(groups, voter->key);
        if (group->pdata[0] == voter)
            choose_within(search, group, all_are_doubtful);
        voter->choice = voter->twin->choice;
    }
}

// Many mistakes find nothing, so answers that do are taken to agree only where they far outnumber
// the backers of any other.
static void pool_empty_answers(Voter *voters, guint count) {
    guint empty = 0;
    guint rival = 1;
    Voter *commonest = NULL;
    for (Voter *voter = voters; voter < voters + count; voter++) {
        if (voter->choice && !voter->is_empty) {
            rival = MAX(rival, voter->choice->backers);
        } else if (voter->choice) {
            empty++;
            if (!commonest || voter->choice->backers > commonest->backers)
                commonest = voter->choice;
        }
    }
    for (Voter *voter = voters; empty > 2 * rival + 1 && voter < voters + count; voter++)
        if (voter->choice && voter->is_empty)
            voter->choice = commonest;
}

// The first to be counted for an answer stands for it, and wins among equals.
typedef enum { TURN_CANDIDATE, TURN_EMPTY_CANDIDATE, TURN_BACKER, TURN_COUNT } VoteTurn;

static VoteTurn turn_of(const Voter *voter) {
    return voter->choice != voter ? TURN_BACKER
           : voter->is_empty      ? TURN_EMPTY_CANDIDATE
                                  : TURN_CANDIDATE;
}

static void regroup_votes(Search *search, GArray *votes) {
    guint count = votes->len;
    g_autofree Voter *voters = g_new(Voter, count);
    for (guint i = 0; i < count; i++)
        voters[i] = new_voter(search, &g_array_index(votes, AnswerVote, i));
    choose(search, voters, count);
    pool_empty_answers(voters, count);
    AnswerVote *vote = (AnswerVote *)votes->data;
    for (VoteTurn turn = 0; turn < TURN_COUNT; turn++) {
        for (const Voter *voter = voters; voter < voters + count; voter++) {
            if (turn_of(voter) != turn)
                continue;
            g_free(vote->key);
            char *key = voter->choice ? g_strdup_printf("%u", voter->choice->thought->id) : NULL;
            *vote++ = (AnswerVote){voter->thought, voter->check, key};
        }
    }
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

// The winner's first rows.
static void add_result_fields(const Search *search, json_t *fields, GPtrArray *notes) {
    enum { ROWS_NOTED = 10 };
    const Check *check = answer_check(search, answer_best(search));
    json_t *table = check ? check->details : NULL;
    if (!table)
        return;
    json_object_update(fields, table);
    gint64 count = json_count_at(table, "row_count");
    note_cells(notes, json_object_get(table, "columns"));
    for (gint64 i = 0; i < MIN(count, ROWS_NOTED); i++)
        note_cells(notes, json_array_get(json_object_get(table, "rows"), (size_t)i));
    g_ptr_array_add(notes,
                    g_strdup_printf("(%" G_GINT64_FORMAT " row%s)", count, text_plural(count)));
}

const TaskKind sql_kind = {
    .name = "sql",
    .needed_field = "database",
    .adapt_row = adapt_row,
    .path_field = "database",
    .describe_file = sql_describe,
    .tune_skips = "io refine",
    .fence = "sql",
    .check = check_runs,
    .runs_answers = true,
    .regroup_votes = regroup_votes,
    .grade = grade,
    .check_label = check_label,
    .add_result_fields = add_result_fields,
};
