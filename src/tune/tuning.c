#include "tune/tuning.h"

#include "base/error.h"
#include "eval/distinct_questions.h"
#include "eval/rounds.h"
#include "tune/candidates.h"
#include "tune/halving.h"

#include <math.h>

enum { LEAST_ROWS = 4 };

typedef struct {
    Rounds rounds;
    GPtrArray *played; // by row: the TrialResults of the candidates that last played it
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

static const StrategyConfig *config_at(const Tuning *tuning, guint index) {
    return &g_array_index(tuning->rounds.runner->study->configs, StrategyConfig, index);
}

static guint play(void *payload, const guint *players, guint player_count, guint first, guint count,
                  TrialMark *marks) {
    Tuning *tuning = payload;
    g_autofree StrategyConfig *configs = g_new(StrategyConfig, player_count);
    for (guint i = 0; i < player_count; i++)
        configs[i] = *config_at(tuning, players[i]);
    g_autoptr(GPtrArray) finished = g_ptr_array_new();
    guint whole =
        rounds_play(&tuning->rounds, &(Round){configs, player_count, first, count}, finished);
    for (guint i = 0; i < finished->len; i++) {
        marks[i] =
            mark_of(finished->pdata[i], tuning->rounds.batch.seconds / (count * player_count));
        GPtrArray *results = tuning->played->pdata[first + i / player_count];
        if (i % player_count == 0)
            g_ptr_array_set_size(results, 0);
        g_ptr_array_add(results, finished->pdata[i]);
    }
    return whole;
}

static json_t *held_out_to_json(const Tuning *tuning, const Pick *pick) {
    StrategyConfig both[] = {*config_at(tuning, pick->rival), *config_at(tuning, pick->winner)};
    Round round = {both, pick->rival == pick->winner ? 1 : 2, pick->first_held_out,
                   pick->held_out_rows};
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (guint i = 0; i < round.count; i++)
        g_ptr_array_extend(results, tuning->played->pdata[round.first + i], NULL, NULL);
    return rounds_held_out(&tuning->rounds, &round, results);
}

static json_t *candidates_to_json(const Tuning *tuning, const Pick *pick, Cap currency) {
    static const char *const drop_reasons[] = {"chosen", "worse", "costs more"}; // by DropReason
    json_t *list = json_array();
    for (guint i = 0; i < tuning->rounds.runner->study->configs->len; i++) {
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

static bool is_one_try(const StrategyConfig *config) {
    return config->spec.strategy->asks_once && !config->spec.routes;
}

static json_t *verdict_of(const Tuning *tuning, const Pick *pick) {
    bool has_search = false;
    for (guint i = 0; i < tuning->rounds.runner->study->configs->len; i++)
        has_search |= !is_one_try(config_at(tuning, i));
    const StrategyConfig *winner = config_at(tuning, pick->winner);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!pick->standings[pick->leader].right)
        g_string_append(text, "Nothing got a row right, so the choice is only the cheapest; "
                              "`reckon eval` counts why runs fail. ");
    else if (has_search && is_one_try(winner))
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
    g_autoptr(GPtrArray) played = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Tuning tuning = {rounds_new(runner), played};
    guint rows = tuning.rounds.rows->len;
    for (guint i = 0; i < rows; i++)
        g_ptr_array_add(played, g_ptr_array_new_with_free_func((GDestroyNotify)trial_result_free));
    Tournament tournament = {study->configs->len,  rows, runtime->budget->caps,
                             currency_of(runtime), play, &tuning};
    Pick pick = halving_run(&tournament);
    G_GNUC_UNUSED g_autofree Standing *standings = pick.standings;
    runner->progress->stop = *runner->interrupted  ? RECKON_STOP_INTERRUPTED
                             : tuning.rounds.error ? RECKON_STOP_ERROR
                             : !pick.held_out_rows ? RECKON_STOP_BUDGET
                                                   : RECKON_STOP_DONE;
    if (tuning.rounds.error)
        g_propagate_error(error, g_steal_pointer(&tuning.rounds.error));
    else if (!pick.choosing_rows)
        fail(error, ERROR_CALL, "%s before every candidate had tried one row",
             *runner->interrupted ? "interrupted" : "--budget ran out");
    eval->chosen = *error ? NULL : g_strdup(config_at(&tuning, pick.winner)->name);
    json_t *findings =
        *error ? NULL
               : json_pack("{so so so so}", "strategy", json_text_or_null(eval->chosen), "verdict",
                           verdict_of(&tuning, &pick), "held_out",
                           pick.held_out_rows ? held_out_to_json(&tuning, &pick) : json_null(),
                           "candidates", candidates_to_json(&tuning, &pick, tournament.currency));
    rounds_clear(&tuning.rounds);
    return findings;
}
