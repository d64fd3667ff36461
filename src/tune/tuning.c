#include "tune/tuning.h"

#include "base/error.h"
#include "eval/distinct_questions.h"
#include "tune/candidates.h"
#include "tune/halving.h"

#include <math.h>

enum { LEAST_ROWS = 4 };

typedef struct {
    const Runner *runner;
    GArray *rows;      // Row, shuffled
    GPtrArray *played; // by row: the TrialResults of the candidates that last played it
    reckon_progress before, batch;
    GError *error;
} Tuning;

static bool check_study(const Study *study, GError **error) {
    g_auto(Questions) questions = questions_find(study->data, 1);
    if (questions.count < LEAST_ROWS)
        return fail(
            error, ERROR_USAGE,
            "tuning needs at least %d rows that differ, and about 100 to tell strategies apart",
            LEAST_ROWS);
    return study->can_grade ||
           fail(error, ERROR_USAGE,
                "tuning needs a label, an exact check or a grade command, to tell what is right");
}

bool tuning_prepare(reckon_eval *eval, reckon_engine *engine, GError **error) {
    if (options_text(eval->options, OPTION_SWEEP) || options_text(eval->options, OPTION_OUT) ||
        eval->study.repeats > 1)
        return fail(error, ERROR_USAGE, "tuning takes no sweep, out or repeats");
    GPtrArray **strategies = &eval->options->values[OPTION_STRATEGIES];
    if (!*strategies)
        *strategies = candidates_for(engine, eval->study.task);
    if (!evaluation_prepare(eval, engine, error))
        return false;
    return eval->is_prepared = check_study(&eval->study, error);
}

// A file is often sorted by topic or by difficulty. A question is played once, so that none is both
// chosen on and held out.
static GArray *shuffled_rows(const Study *study) {
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), study->data->rows->len);
    g_auto(Questions) questions = questions_find(study->data, 1);
    for (guint i = 0; i < study->data->rows->len; i++)
        if (questions.of_row[i] == rows->len)
            g_array_append_val(rows, g_array_index(study->data->rows, Row, i));
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)study->engine->settings.seed);
    for (guint i = 1; i < rows->len; i++) {
        Row *other = &g_array_index(rows, Row, g_rand_int_range(random, 0, (int)i + 1));
        Row own = g_array_index(rows, Row, i);
        g_array_index(rows, Row, i) = *other;
        *other = own;
    }
    return rows;
}

// Some of a study's strategies on some of its rows. It borrows all but its two lists.
typedef struct {
    Study study;
    Data data;
} SubStudy;

static void sub_study_init(SubStudy *part, const Tuning *tuning, const guint *players,
                           guint player_count, guint first, guint count) {
    const Study *whole = tuning->runner->study;
    *part = (SubStudy){*whole, *whole->data};
    part->study.data = &part->data;
    part->data.rows = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Row)),
                                          &g_array_index(tuning->rows, Row, first), count);
    part->study.configs = g_array_new(FALSE, FALSE, sizeof(StrategyConfig));
    for (guint i = 0; i < player_count; i++)
        g_array_append_val(part->study.configs,
                           g_array_index(whole->configs, StrategyConfig, players[i]));
}

static void sub_study_clear(SubStudy *part) {
    g_array_unref(part->data.rows);
    g_array_unref(part->study.configs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SubStudy, sub_study_clear)

static void add_batch_to_progress(const Tuning *tuning) {
    reckon_progress *whole = tuning->runner->progress;
    *whole = tuning->batch;
    whole->done += tuning->before.done;
    whole->total += tuning->before.total;
    whole->afresh += tuning->before.afresh;
    whole->seconds += tuning->before.seconds;
}

static void pass_event(const reckon_event *event, void *payload) {
    const Tuning *tuning = payload;
    reckon_event whole = *event;
    add_batch_to_progress(tuning);
    if (event->kind == RECKON_EVENT_EVAL || event->kind == RECKON_EVENT_ROW) {
        whole.done += tuning->before.total;
        whole.total += tuning->before.total;
        whole.seconds += tuning->before.seconds;
    }
    tuning->runner->watcher(&whole, tuning->runner->payload);
}

// Stored replies count, so that a resumed run plans as the first one did.
static TrialMark mark_of(const TrialResult *result, double seconds) {
    double cost = trial_figure(result, COST);
    return (TrialMark){
        trial_figure(result, CORRECT) > 0,
        {{trial_figure(result, CALLS) + trial_figure(result, CACHED_CALLS),
          trial_figure(result, PROMPT_TOKENS) + trial_figure(result, COMPLETION_TOKENS),
          isnan(cost) ? 0 : cost, seconds}},
        result->is_spoilt};
}

static guint play(void *payload, const guint *players, guint player_count, guint first, guint count,
                  TrialMark *marks) {
    Tuning *tuning = payload;
    g_auto(SubStudy) part;
    sub_study_init(&part, tuning, players, player_count, first, count);
    guint trials = count * player_count;
    g_autofree TrialResult **finished = g_new0(TrialResult *, trials);
    Runner runner = *tuning->runner;
    runner.study = &part.study;
    runner.progress = &tuning->batch;
    runner.watcher = pass_event;
    runner.payload = tuning;
    runner.finished = finished;
    tuning->before = *tuning->runner->progress;
    g_autoptr(GError) error = NULL;
    runner_run(&runner, &error);
    add_batch_to_progress(tuning);
    if (error && !error_is(error, ERROR_CALL)) // which is a run's own, and counts as wrong
        tuning->error = g_steal_pointer(&error);
    guint whole = 0;
    for (; whole < trials && finished[whole] && !tuning->error; whole++) {
        marks[whole] = mark_of(finished[whole], tuning->batch.seconds / trials);
        GPtrArray *results = tuning->played->pdata[first + whole / player_count];
        if (whole % player_count == 0)
            g_ptr_array_set_size(results, 0);
        g_ptr_array_add(results, g_steal_pointer(&finished[whole]));
    }
    for (guint i = 0; i < trials; i++)
        trial_result_free(finished[i]);
    return whole / player_count;
}

static const StrategyConfig *config_at(const Tuning *tuning, guint index) {
    return &g_array_index(tuning->runner->study->configs, StrategyConfig, index);
}

static json_t *held_out_to_json(const Tuning *tuning, const Pick *pick) {
    guint count = pick->rival == pick->winner ? 1 : 2;
    g_auto(SubStudy) part;
    sub_study_init(&part, tuning, (guint[]){pick->rival, pick->winner}, count, pick->first_held_out,
                   pick->held_out_rows);
    g_autoptr(Tally) tally = tally_new(&part.study, false);
    for (guint i = 0; i < pick->held_out_rows * count; i++) {
        const GPtrArray *results = tuning->played->pdata[pick->first_held_out + i / count];
        tally_add(tally, i, results->pdata[i % count]);
    }
    g_autoptr(json_t) both = tally_summary(tally, true);
    const json_t *own = json_array_get(both, count - 1);
    return json_pack("{si sO sO sO sO so sO}", "rows", pick->held_out_rows, "correct",
                     json_object_get(own, "correct"), "accuracy", json_object_get(own, "accuracy"),
                     "ci95", json_object_get(own, "ci95"), "paired", json_object_get(own, "paired"),
                     "against",
                     json_text_or_null(count > 1 ? config_at(tuning, pick->rival)->name : NULL),
                     "per_problem", json_object_get(own, "per_problem"));
}

static json_t *candidates_to_json(const Tuning *tuning, const Pick *pick, Cap currency) {
    static const char *const drop_reasons[] = {"chosen", "worse", "costs more"}; // by DropReason
    json_t *list = json_array();
    for (guint i = 0; i < tuning->runner->study->configs->len; i++) {
        const Standing *standing = &pick->standings[i];
        double rows = standing->rows;
        json_array_append_new(
            list,
            json_pack(
                "{so si sf sf so ss}", "name", json_text_or_null(config_at(tuning, i)->name),
                "rows", standing->rows, "accuracy", standing->right / rows, "tokens",
                standing->spent.of[CAP_TOKENS] / rows, "cost_usd",
                json_number_or_null(currency == CAP_USD ? standing->spent.of[CAP_USD] / rows : NAN),
                "outcome", drop_reasons[standing->drop_reason]));
    }
    return list;
}

static json_t *verdict_of(const Tuning *tuning, const Pick *pick) {
    bool has_search = false;
    for (guint i = 0; i < tuning->runner->study->configs->len; i++)
        has_search |= !config_at(tuning, i)->spec.strategy->asks_once;
    const StrategyConfig *winner = config_at(tuning, pick->winner);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!pick->standings[pick->leader].right)
        g_string_append(text, "Nothing got a row right, so the choice is only the cheapest; "
                              "`reckon eval` counts why runs fail. ");
    else if (has_search && winner->spec.strategy->asks_once)
        g_string_append(text, "One try is as good as any search here. ");
    g_string_append_printf(text, "Use -s %s.", winner->name);
    if (pick->leader != pick->winner)
        g_string_append_printf(
            text, " %s led it by %u of %u rows, which could be chance; more rows might tell.",
            config_at(tuning, pick->leader)->name,
            pick->standings[pick->leader].right - pick->standings[pick->winner].right,
            pick->choosing_rows);
    return json_text_or_null(text->str);
}

// Dollars, where every model has a price and not all are free.
static Cap currency_of(const Runtime *runtime) {
    bool costs = false;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++) {
        const Price *price = &runtime->models[role]->price;
        if (!price->known)
            return CAP_TOKENS;
        costs |= price->input > 0 || price->output > 0;
    }
    return costs ? CAP_USD : CAP_TOKENS;
}

json_t *tuning_run(reckon_eval *eval, const Runner *runner, GError **error) {
    const Study *study = runner->study;
    const Runtime *runtime = &study->engine->runtime;
    g_autoptr(GArray) rows = shuffled_rows(study);
    g_autoptr(GPtrArray) played = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(played, g_ptr_array_new_with_free_func((GDestroyNotify)trial_result_free));
    Tuning tuning = {runner, rows, played};
    Tournament tournament = {study->configs->len,  rows->len, runtime->budget->caps,
                             currency_of(runtime), play,      &tuning};
    Pick pick = halving_run(&tournament);
    G_GNUC_UNUSED g_autofree Standing *standings = pick.standings;
    runner->progress->stop = *runner->interrupted  ? RECKON_STOP_INTERRUPTED
                             : tuning.error        ? RECKON_STOP_ERROR
                             : !pick.held_out_rows ? RECKON_STOP_BUDGET
                                                   : RECKON_STOP_DONE;
    if (tuning.error)
        g_propagate_error(error, tuning.error);
    else if (!pick.choosing_rows)
        fail(error, ERROR_CALL, "%s before every candidate had tried one row",
             *runner->interrupted ? "interrupted" : "--budget ran out");
    if (*error)
        return NULL;
    eval->chosen = config_at(&tuning, pick.winner)->name;
    return json_pack("{so so so so}", "strategy", json_text_or_null(eval->chosen), "verdict",
                     verdict_of(&tuning, &pick), "held_out",
                     pick.held_out_rows ? held_out_to_json(&tuning, &pick) : json_null(),
                     "candidates", candidates_to_json(&tuning, &pick, tournament.currency));
}
