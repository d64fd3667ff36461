#include "eval/evaluation.h"

#include "base/error.h"
#include "base/limits.h"

#include <math.h>
#include <string.h>

// Problems that only weigh choices hold few cells of the cache, and it takes many to fill a batch.
enum { PARALLEL_IN_ONE_KV_CACHE = 16, PARALLEL_CHOICES = 48 };

reckon_eval *evaluation_for(const Task *task) {
    reckon_eval *eval = g_new0(reckon_eval, 1);
    eval->options = options_new();
    eval->study = (Study){.task = task, .repeats = 1};
    return eval;
}

void evaluation_close(reckon_eval *eval) {
    if (eval->observer.destroy)
        eval->observer.destroy(eval->observer.payload);
    g_clear_pointer(&eval->tally, tally_free);
    study_clear(&eval->study);
    g_clear_pointer(&eval->data, data_free);
    columns_clear(&eval->columns);
    options_free(eval->options);
    json_decref(eval->summary);
    g_free(eval->chosen);
    learned_judge_free(eval->judge);
    g_free(eval->text);
    g_free(eval);
}

bool evaluation_set(reckon_eval *eval, const char *name, const char *value, GError **error) {
    if (eval->columns.task)
        return fail(error, ERROR_USAGE, "set %s before the data is read", name);
    if (options_set_named(eval->options, SCOPE_EVAL, name, value, error) < 0)
        return false;
    eval->study.repeats = (guint)options_count(eval->options, OPTION_REPEATS, 1);
    eval->study.equal_tokens = (guint)options_count(eval->options, OPTION_EQUAL_BUDGET, 0);
    eval->keeps_answers = options_switch(eval->options, OPTION_REPORT);
    eval->tunes = options_switch(eval->options, OPTION_TUNE);
    eval->learns = options_switch(eval->options, OPTION_LEARN);
    eval->is_batch = options_switch(eval->options, OPTION_BATCH);
    return true;
}

void evaluation_pass_event(const reckon_event *event, void *payload) {
    const reckon_eval *eval = payload;
    reckon_event whole = *event;
    const reckon_usage none = {.cost_usd = NAN, .new_cost_usd = NAN};
    whole.usage = event->usage ? event->usage : &none;
    if (eval->observer.watch)
        eval->observer.watch(&whole, eval->observer.payload);
}

G_GNUC_PRINTF(2, 3) static void tell(reckon_eval *eval, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    evaluation_pass_event(&(reckon_event){RECKON_EVENT_NOTICE, text}, eval);
}

static bool open_given_text(Data *data, const char *text, GError **error) {
    if (strlen(text) > LIMIT_DATA_BYTES)
        return fail(error, ERROR_USAGE, "%s is larger than the limit of %d MiB; split it",
                    data->name, LIMIT_DATA_BYTES >> 20);
    return g_utf8_validate(text, -1, NULL)
               ? data_open(data, text, error)
               : fail(error, ERROR_USAGE, "%s is not UTF-8 text; save it as UTF-8", data->name);
}

bool evaluation_open_data(reckon_eval *eval, const char *path, const char *text, const char *label,
                          GError **error) {
    const char *recipe = options_text(eval->options, OPTION_GENERATE);
    RowSelection selection;
    if (eval->columns.task)
        return fail(error, ERROR_USAGE, "an evaluation reads its data once");
    if (!columns_init(&eval->columns, eval->study.task,
                      options_list(eval->options, OPTION_INPUT_COLUMN), label, error))
        return false;
    if (!path == !recipe)
        return fail(error, ERROR_USAGE,
                    "give either a data file (- for standard input) or --generate COUNT");
    if (!row_selection_parse(&selection, options_text(eval->options, OPTION_ROWS),
                             options_text(eval->options, OPTION_SHARD), error))
        return false;
    selection.stride = (guint)options_count(eval->options, OPTION_STRIDE, 1);
    Data *data = eval->data = data_new(path ? path : "generated data", &eval->columns, &selection);
    data->format = options_text(eval->options, OPTION_DATA_FORMAT);
    data->sheet = options_text(eval->options, OPTION_SHEET);
    return text ? open_given_text(data, text, error) : !path || data_open(data, NULL, error);
}

bool evaluation_read_rows(reckon_eval *eval, GError **error) {
    const char *recipe = options_text(eval->options, OPTION_GENERATE);
    Data *data = eval->data;
    if (!(recipe ? data_generate(data, recipe, error) : data_read(data, error)))
        return false;
    if (data->header_line)
        tell(eval, "%s: the header is on line %u, and what is above it is left out",
             data_title(data), data->header_line);
    if (data->selection.last != G_MAXUINT && data->selection.last > data->count)
        tell(eval, "%s ends at row %u", data->name, data->count);
    eval->study.data = data;
    return true;
}

bool evaluation_read(reckon_eval *eval, const char *path, const char *text, GError **error) {
    return evaluation_open_data(eval, path, text, options_text(eval->options, OPTION_LABEL_COLUMN),
                                error) &&
           evaluation_read_rows(eval, error);
}

bool evaluation_prepare(reckon_eval *eval, reckon_engine *engine, GError **error) {
    if (!eval->study.data || eval->study.engine)
        return fail(error, ERROR_USAGE, "an evaluation is prepared once, after its data is read");
    eval->study.engine = engine;
    return eval->is_prepared =
               sweep_parse(&eval->study.sweep, options_text(eval->options, OPTION_SWEEP), error) &&
               study_prepare(&eval->study, eval->options->values[OPTION_STRATEGIES], error);
}

bool evaluation_check_ready(const reckon_eval *eval, GError **error) {
    return (eval->is_prepared && !eval->has_run) ||
           fail(error, ERROR_USAGE, "the evaluation is not prepared, or has been run");
}

char *evaluation_plan(const reckon_eval *eval, bool as_json, GError **error) {
    if (!evaluation_check_ready(eval, error))
        return NULL;
    const Study *study = &eval->study;
    json_t *strategies = json_array();
    g_autoptr(json_t) report = json_pack("{si si so}", "rows", study->data->rows->len, "repeats",
                                         study->repeats, "strategies", strategies);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "rows: %u\n", study->data->rows->len);
    for (guint i = 0; i < study->configs->len; i++) {
        const char *name = g_array_index(study->configs, StrategyConfig, i).name;
        double calls = study_most_calls(study, i);
        g_string_append_printf(text, "most calls of %s: %.0f\n", name, calls);
        json_array_append_new(strategies, json_pack("{ss so}", "name", name, "most_calls",
                                                    json_count_or_null(calls)));
    }
    if (as_json) {
        json_append_to(g_string_truncate(text, 0), report, JSON_RESULT_PRECISION);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

// Takes the findings, which are its further members.
static json_t *summarise(const reckon_eval *eval, json_t *findings) {
    const Study *study = &eval->study;
    const reckon_progress *progress = &eval->progress;
    json_t *summary = json_pack(
        "{ss so so si si sI so sb ss sf}", "task", study->task->name, "data",
        json_text_or_null(data_title(study->data)), "model",
        json_text_or_null(study->engine->info.model), "rows", study->data->rows->len, "repeats",
        study->repeats, "seed", (json_int_t)study->engine->settings.seed, "equal_budget",
        study->equal_tokens ? json_integer(study->equal_tokens) : json_null(), "replay",
        study->engine->info.replay, "stop", stop_names[progress->stop], "seconds",
        floor(progress->seconds * 1000) / 1000);
    json_object_update_new(summary, findings);
    return summary;
}

guint evaluation_parallel(const reckon_eval *eval, const Spec *spec) {
    const reckon_engine *engine = eval->study.engine;
    Capabilities can = model_capabilities(engine->runtime.models[ROLE_GENERATOR]->model);
    bool weighs_choices =
        spec && spec->strategy->picks_choice && spec_count(spec, &evaluate_key) != EVALUATE_VOTE;
    int most = !can.share_kv_cache ? (int)option_table[OPTION_PARALLEL].most
               : weighs_choices    ? PARALLEL_CHOICES
                                   : PARALLEL_IN_ONE_KV_CACHE;
    return (guint)options_count(eval->options, OPTION_PARALLEL,
                                (guint)MIN(engine->info.concurrency, most));
}

void evaluation_begin(reckon_eval *eval) {
    const reckon_engine *engine = eval->study.engine;
    if (engine->seed_is_fresh)
        tell(eval, "using --seed %" G_GUINT64_FORMAT, engine->settings.seed);
    eval->has_run = true;
}

json_t *evaluation_compare(reckon_eval *eval, const Runner *runner, GError **error) {
    reckon_progress *progress = runner->progress;
    progress->stop = runner_run(runner, error);
    if (runner->rows)
        row_file_finish(runner->rows, *error ? NULL : error);
    bool is_whole = progress->done == progress->total && progress->stop != RECKON_STOP_BUDGET &&
                    progress->stop != RECKON_STOP_INTERRUPTED;
    return json_pack("{so}", "strategies", tally_summary(eval->tally, is_whole));
}

bool evaluation_run(reckon_eval *eval, RunTrials *run_trials, GError **error) {
    const Study *study = &eval->study;
    const char *out = options_text(eval->options, OPTION_OUT);
    g_autoptr(RowFile) rows = NULL;
    if (!evaluation_check_ready(eval, error) || (out && !(rows = row_file_open(out, study, error))))
        return false;
    evaluation_begin(eval);
    if (!study->can_grade && study->data->rows->len && !eval->learns)
        tell(eval,
             "with no label, exact check or grade command, nothing tells which answers are right");
    const Spec *only =
        study->configs->len == 1 ? &g_array_index(study->configs, StrategyConfig, 0).spec : NULL;
    eval->tally = eval->tunes || eval->learns ? NULL : tally_new(study, eval->keeps_answers);
    Runner runner = {study,
                     eval->tally,
                     rows,
                     evaluation_parallel(eval, only),
                     &eval->cancelled,
                     &eval->progress,
                     evaluation_pass_event,
                     eval,
                     options_switch(eval->options, OPTION_ROW_EVENTS)};
    json_t *findings = run_trials(eval, &runner, error);
    eval->summary = findings ? summarise(eval, findings) : NULL;
    return !*error;
}
