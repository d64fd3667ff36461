// The private functions for the front ends. Unlike the rest of this folder, it is part of
// libreckon.
#define INSIDE_LIBRARY
#include "frontend/library.h"

#include "api/api.h"
#include "base/error.h"
#include "batch/pipeline.h"
#include "read/formats/document.h"
#include "search/common_params.h"
#include "strategies/strategies.h"
#include "task/answer_form.h"

#include <math.h>
#include <string.h>

bool input_file_read(TextFile *file, FILE *stream, const char *name, const Secrets *secrets,
                     const reckon_run *run, GError **error) {
    bool may_cache = run && run->engine->runtime.store && !run->settings.stores_nothing;
    return document_load(file, stream, name, secrets, may_cache, error);
}

reckon_code run_add_text_file(reckon_run *run, const char *field, const char *name,
                              const TextFile *file, reckon_error **error) {
    if (file->error) {
        UnreadFile unread = {g_utf8_make_valid(name ? name : "-", -1),
                             g_utf8_make_valid(file->error, -1), file->is_document};
        g_array_append_val(run->problem->unread_files, unread);
    }
    if (!file->text)
        return RECKON_OK;
    const GPtrArray *texts = run->problem->texts;
    guint earlier = texts->len;
    reckon_code code = name ? reckon_run_add_file(run, field, name, file->text, error)
                            : reckon_run_set_input(run, field, file->text, error);
    if (file->pages && texts->len == earlier + 1)
        ((InputText *)texts->pdata[earlier])->pages = g_array_ref(file->pages);
    return code;
}

void run_set_for_client(reckon_run *run) {
    run->settings.is_for_client = true;
}

void run_set_default_seconds(reckon_run *run, double seconds) {
    if (isinf(run->settings.caps.of[CAP_SECONDS]))
        run->settings.caps.of[CAP_SECONDS] = seconds;
}

void run_preview_reply(reckon_run *run) {
    run->settings.sampling.previews = true;
}

void run_make_conversational(reckon_run *run) {
    run->settings.sampling.is_conversational = true;
}

static const Model *generator_of(const reckon_run *run) {
    return run->engine->runtime.models[ROLE_GENERATOR]->model;
}

RunActivity run_activity(reckon_run *run) {
    CallProgress progress = scheduler_progress(run->calls);
    gint64 since = progress.began ? g_get_monotonic_time() - progress.began : 0;
    if (run->speed.read_rate <= 0)
        run->speed = model_speed_recall(generator_of(run));
    RunActivity activity = {
        .to_read = progress.to_read,
        .read = progress.read,
        .written = MAX(progress.written, scheduler_spending(run->calls).sent.completion_tokens),
        .read_rate = run->speed.read_rate,
        .is_waiting = progress.attempts > 0,
        .is_plain_reply = run->search->spec.strategy == &reply_strategy,
        .busy_seconds = (double)since / G_USEC_PER_SEC,
        .most_calls = MIN(run->estimate.most_calls, scheduler_call_cap(run->calls)),
        .seconds_to_deadline = isfinite(run->settings.caps.of[CAP_SECONDS]) ||
                                       isfinite(run->engine->runtime.budget->caps.of[CAP_SECONDS])
                                   ? scheduler_seconds_left(run->calls)
                                   : INFINITY};
    GHashTableIter checks;
    g_hash_table_iter_init(&checks, run->search->answers.checks);
    for (gpointer value; g_hash_table_iter_next(&checks, NULL, &value);) {
        const Check *check = value;
        activity.passed += !check->running && check->outcome == CHECK_PASSED;
        activity.tried +=
            !check->running && (check->outcome == CHECK_PASSED || check->outcome == CHECK_FAILED);
    }
    return activity;
}

void run_remember_speed(const reckon_run *run, double *read_rate, double *write_rate) {
    const Usage *sent = &run->outcome->facts.spending.sent;
    bool is_lone = sent->calls == 1 && run->search->spec.strategy->asks_once &&
                   !runtime_has(&run->engine->runtime, ROLE_ESCALATION);
    ModelSpeed speed = is_lone ? model_speed_of_call(&run->progress, sent) : (ModelSpeed){0};
    model_speed_remember(generator_of(run), speed);
    *read_rate = speed.read_rate;
    *write_rate = speed.write_rate;
}

json_t *run_result_json(reckon_run *run) {
    return run->outcome ? json_deep_copy(outcome_document(run->outcome)) : NULL;
}

RunRows run_rows(const reckon_run *run) {
    const json_t *fields = run->outcome->kind_fields;
    return (RunRows){json_object_get(fields, "columns"), json_object_get(fields, "rows"),
                     json_count_at(fields, "row_count"), run->outcome->kind_notes};
}

bool run_save_rows(reckon_run *run, const char *path, GError **error) {
    const Task *task = run->problem->task;
    if (!task->kind->save_rows)
        return fail(error, ERROR_USAGE, "--save-rows is for sql; the task %s gives no rows",
                    task->name);
    if (!run->outcome)
        return problem_finish(run->problem, error) &&
               task->kind->save_rows(run->problem, NULL, path, error);
    return task->kind->save_rows(run->problem, run->outcome->result.answer, path, error);
}

void run_end_vote_early(reckon_run *run) {
    Spec *spec = &run->spec;
    bool votes = spec->strategy == &cot_sc_strategy || spec->strategy == &consensus_strategy;
    if (votes && !spec_is_written(spec, &early_key))
        spec_set(spec, &early_key, true, false);
}

ChatMessage *run_chat_message(const reckon_run *run) {
    return run->outcome ? chat_message_copy(run->outcome->message) : NULL;
}

// An answer that code has put together counts as the last reply on the way to it.
static const Thought *winning_reply(const Outcome *outcome) {
    for (const Thought *thought = outcome->answer; thought && thought->parents->len;
         thought = thought->parents->pdata[0])
        if (thought->made_by)
            return thought;
    const GPtrArray *thoughts = outcome->search->graph->thoughts;
    for (guint id = 0; id < thoughts->len; id++) {
        const Thought *thought = thoughts->pdata[id];
        if (thought->made_by && thought->status != THOUGHT_FAILED)
            return thought;
    }
    return NULL;
}

// A service counts the tokens of a request, and not of a sample. So those written are shared out by
// the samples' lengths, and those read by the number of requests.
ReplyTokens run_winner_tokens(const reckon_run *run) {
    const Thought *winner = winning_reply(run->outcome);
    if (!winner)
        return (ReplyTokens){run->outcome->usage.prompt_tokens,
                             run->outcome->usage.completion_tokens};
    const Exchange *exchange = winner->made_by;
    gint64 requests = MAX(exchange->requests, 1);
    double share =
        winner->sample < g_strv_length(exchange->replies) ? exchange->shares[winner->sample] : 1;
    return (ReplyTokens){.prompt = exchange->prompt_tokens / requests,
                         .completion = llround((double)exchange->completion_tokens * share),
                         .cache_read = exchange->reused_tokens / requests,
                         .cache_write = exchange->cache_write_tokens / requests,
                         .reasoning = llround((double)exchange->reasoning_tokens * share)};
}

json_int_t run_count_input(const reckon_run *run) {
    const Backend *backend = run->engine->runtime.models[ROLE_GENERATOR]->model->backend;
    Capacity capacity = backend ? backend->capacity : (Capacity){0};
    const char *text = run->problem->text;
    json_int_t tokens = capacity.framing + tokens_count(&capacity.tokenizer, text, strlen(text));
    for (guint i = 0; run->conversation && i < run->conversation->messages->len; i++) {
        text = request_message(run->conversation, i)->text;
        tokens += tokens_count(&capacity.tokenizer, text, strlen(text));
    }
    return tokens;
}

const char *eval_chosen_strategy(const reckon_eval *eval) {
    return eval->chosen;
}

bool batch_has_answered_all(const reckon_eval *eval) {
    return eval->batch && eval->batch->has_answered_all;
}

json_t *eval_form_keys(const reckon_eval *eval) {
    const Task *task = eval->study.task;
    const TaskAnswer *answer = &task->answer;
    const char *field = task_find_field(task, "question");
    json_t *question = field ? json_object_get(task->input.fixed, field) : NULL;
    json_t *form = answer->reader.choices
                       ? json_pack("{so}", "choices", json_from_strv(answer->reader.choices))
                   : answer->schema ? json_pack("{sO}", "schema", answer->schema->root)
                                    : NULL;
    return json_pack("{so* so*}", "fixed", question ? json_pack("{sO}", field, question) : NULL,
                     "answer", form);
}

RetryAdvice failure_retry_advice(const reckon_error *error) {
    return error->retry_advice;
}

reckon_code refuse_usage(const char *message, reckon_error **error) {
    GError *failure = NULL;
    fail(&failure, ERROR_USAGE, "%s", message);
    return report_error(failure, error);
}

GStrv task_input_fields(const reckon_task *task, bool only_required) {
    g_auto(GStrv) names =
        only_required ? g_strdupv(task->task->input.required) : task_field_names(task->task);
    g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
    for (char **name = names; *name; name++)
        if (!json_object_get(task->task->input.fixed, *name))
            g_strv_builder_add(fields, *name);
    return g_strv_builder_end(fields);
}

bool task_fix_field(reckon_task *task, const char *name, const char *text, GError **error) {
    const char *field = task_find_field(task->task, name);
    g_auto(GStrv) names = task_field_names(task->task);
    if (!field)
        return fail_unknown(error, "input field", name, (const char *const *)names);
    if (json_object_get(task->task->input.fixed, field))
        return fail(error, ERROR_USAGE,
                    "the task or another --field has set the field '%s'; give it once", field);
    if (json_object_set_new(task->task->input.fixed, field, json_string(text)) != 0)
        return fail(error, ERROR_USAGE, "the field '%s' is not UTF-8 text; save it as UTF-8",
                    field);
    return task_withdraw_fixed(task->task, error);
}

const char *reckon_private_error_subject(const reckon_error *error) {
    return error->subject;
}

bool reckon_private_eval_is_usable(const reckon_eval *eval) {
    return eval->tally && eval->progress.done == eval->progress.total &&
           !tally_has_only_errors(eval->tally);
}

int reckon_private_option_type(int scope, const char *name) {
    int id = option_find(scope, name, NULL);
    return id < 0 ? -1 : (int)option_table[id].type;
}

reckon_code reckon_private_run_save_rows(reckon_run *run, const char *path, reckon_error **error) {
    GError *failure = NULL;
    run_save_rows(run, path, &failure);
    return report_error(failure, error);
}
