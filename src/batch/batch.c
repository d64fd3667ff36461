#include "batch/batch.h"

#include "base/error.h"
#include "base/limits.h"
#include "batch/pipeline.h"

#include <math.h>

static bool count_row(const StreamedRow *row, void *payload) {
    reckon_eval *eval = payload;
    json_t *headings = eval->batch->headings;
    const char *key;
    json_t *cell;
    json_object_foreach(row->cells, key, cell) {
        json_t *written = json_object_get(eval->data->headings, key);
        if (!json_object_get(headings, key))
            json_object_set_new(headings, key, written ? json_incref(written) : json_string(key));
    }
    eval->batch->rows++;
    return json_object_size(headings) <= LIMIT_COLUMNS;
}

static bool check_settings(const reckon_eval *eval, GError **error) {
    static const OptionId others[] = {OPTION_GENERATE,     OPTION_LABEL_COLUMN, OPTION_REPEATS,
                                      OPTION_EQUAL_BUDGET, OPTION_SWEEP,        OPTION_SHARD};
    const GPtrArray *strategies = options_list(eval->options, OPTION_STRATEGIES);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (options_text(eval->options, others[i]))
            return fail(error, ERROR_USAGE, "a batch takes no %s",
                        option_table[others[i]].info.name);
    return (!eval->tunes && !eval->learns && (!strategies || strategies->len == 1)) ||
           fail(error, ERROR_USAGE, "a batch takes one strategy, and neither tunes nor learns");
}

bool batch_read(reckon_eval *eval, const char *path, const char *text, GError **error) {
    const char *out = options_text(eval->options, OPTION_OUT);
    if (!check_settings(eval, error) || !evaluation_open_data(eval, path, text, "none", error) ||
        (out && !answer_file_check(out, eval->data, error)))
        return false;
    eval->batch = g_new(Batch, 1);
    *eval->batch = (Batch){.headings = json_object()};
    eval->data->handler = (RowHandler){count_row, eval};
    return evaluation_read_rows(eval, error) ||
           (!*error &&
            fail(error, ERROR_USAGE,
                 "%s has more columns than the limit of %d; delete those that it does not need",
                 data_title(eval->data), LIMIT_COLUMNS));
}

typedef struct {
    const reckon_eval *eval;
    bool has_sound_row;
    GError *error; // of the first row that has one; with a sound row, of what the batch needs
} FirstRowSearch;

static bool try_row(const StreamedRow *row, void *payload) {
    FirstRowSearch *search = payload;
    if (row->is_total || batch_row_is_empty(row))
        return true;
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = batch_new_run(search->eval, row, &error);
    search->has_sound_row = run && solver_check_problem(run, &error);
    if (search->has_sound_row) {
        g_clear_error(&search->error);
        solver_check_prerequisites(run, false, &search->error);
    } else if (!search->error) {
        data_locate(search->eval->data, row->line, &error);
        search->error = g_steal_pointer(&error);
    }
    return !search->has_sound_row;
}

// A bad row is that row's own failure. But if every row is bad, the command is wrong.
bool batch_prepare(reckon_eval *eval, reckon_engine *engine, GError **error) {
    Batch *batch = eval->batch;
    if (!eval->study.data || eval->study.engine)
        return fail(error, ERROR_USAGE, "a batch is prepared once, after its data is read");
    eval->study.engine = engine;
    if (!engine_resolve(engine, &batch->spec, options_text(eval->options, OPTION_STRATEGIES),
                        eval->study.task, error))
        return false;
    if (spec_needs_person(&batch->spec))
        return fail(
            error, ERROR_USAGE,
            "this strategy has a person score thoughts, which only `solve` can ask for; name another with -s");
    batch->spec.second_model.min_agreement = engine_min_agreement(engine);
    batch->columns =
        answer_columns_new(eval->study.task, options_text(eval->options, OPTION_ANSWER_COLUMN),
                           runtime_has(&engine->runtime, ROLE_ESCALATION), batch->headings);
    FirstRowSearch search = {eval};
    eval->data->handler = (RowHandler){try_row, &search};
    data_read(eval->data, error);
    if (*error)
        g_clear_error(&search.error);
    else if (search.error)
        g_propagate_error(error, search.error);
    return eval->is_prepared = !*error;
}

typedef struct {
    const reckon_eval *eval;
    double calls;
} CallCount;

static bool count_calls(const StreamedRow *row, void *payload) {
    CallCount *count = payload;
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = batch_new_run(count->eval, row, &error);
    if (run && !row->is_total && solver_check_problem(run, &error))
        count->calls += MIN(run->estimate.most_calls, run->estimate.call_cap);
    return true;
}

char *batch_plan(reckon_eval *eval, bool as_json, GError **error) {
    CallCount count = {eval};
    if (!evaluation_check_ready(eval, error))
        return NULL;
    eval->data->handler = (RowHandler){count_calls, &count};
    if (!data_read(eval->data, error))
        return NULL;
    const Batch *batch = eval->batch;
    g_autofree char *strategy = spec_to_text(&batch->spec);
    g_autofree char *names = g_strjoinv(", ", batch->columns.names);
    if (!as_json)
        return g_strdup_printf("rows: %u\nnew columns: %s\nmost calls of %s: %.0f\n", batch->rows,
                               names, strategy, count.calls);
    g_autoptr(json_t) plan = json_pack("{si so ss so}", "rows", batch->rows, "columns",
                                       json_from_strv(batch->columns.names), "strategy", strategy,
                                       "most_calls", json_count_or_null(count.calls));
    g_autofree char *text = json_to_text(plan, JSON_RESULT_PRECISION);
    return g_strconcat(text, "\n", NULL);
}

static json_t *summarise(const reckon_eval *eval, const BatchCounts *counts) {
    const reckon_engine *engine = eval->study.engine;
    const reckon_progress *progress = &eval->progress;
    g_autofree char *strategy = spec_to_text(&eval->batch->spec);
    json_t *summary = json_pack(
        "{ss so so ss sI si sI so ss sf sI sI so}", "task", eval->study.task->name, "data",
        json_text_or_null(data_title(eval->data)), "model", json_text_or_null(engine->info.model),
        "strategy", strategy, "seed", (json_int_t)engine->settings.seed, "rows", eval->batch->rows,
        "written", (json_int_t)progress->done, "columns",
        json_from_strv(eval->batch->columns.names), "stop", stop_names[progress->stop], "seconds",
        floor(progress->seconds * 1000) / 1000, "calls", (json_int_t)progress->calls, "tokens",
        (json_int_t)progress->tokens, "cost_usd",
        json_number_or_null(progress->cost_usd > 0 ? progress->cost_usd : NAN));
    json_object_update_new(summary, batch_counts_to_json(counts));
    return summary;
}

bool batch_run(reckon_eval *eval, GError **error) {
    if (!evaluation_check_ready(eval, error))
        return false;
    g_autoptr(AnswerFile) file =
        answer_file_open(options_text(eval->options, OPTION_OUT), eval->data, eval->batch->headings,
                         eval->batch->columns.names, error);
    if (!file)
        return false;
    evaluation_begin(eval);
    g_auto(BatchCounts) counts =
        batch_counts_new(eval->study.task, engine_min_agreement(eval->study.engine));
    eval->progress.stop = pipeline_run(eval, file, &counts, error);
    eval->batch->has_answered_all = eval->progress.stop == RECKON_STOP_DONE &&
                                    !counts.statuses[RECKON_ERROR] &&
                                    !counts.statuses[RECKON_UNSOLVED];
    eval->summary = summarise(eval, &counts);
    return !*error;
}

void batch_free(Batch *batch) {
    if (!batch)
        return;
    json_decref(batch->headings);
    answer_columns_clear(&batch->columns);
    g_free(batch);
}
