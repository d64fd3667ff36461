#include "eval/runner.h"

#include "base/error.h"
#include "base/workers.h"

#include <string.h>

enum { TICK_USEC = 100000, MOST_BROKEN_CHECKS = 8, MOST_REPORTED = 5 };

typedef struct {
    const Runner *runner;

    Monitor monitor; // guards the rest, the tally and the rows
    guint next, workers;
    reckon_progress *progress;
    guint errors, unaffordable;
    guint broken_checks; // in a row
    bool met_budget, showed_command_errors;
    GError *fatal;
} TrialQueue;

static bool goes_on(TrialQueue *queue) {
    HOLDING(&queue->monitor);
    return !queue->fatal && !queue->met_budget && !*queue->runner->interrupted;
}

// Returns how many trials from `*first` are this worker's.
static guint take_trials(TrialQueue *queue, guint *first) {
    bool may_take = goes_on(queue);
    HOLDING(&queue->monitor);
    if (may_take && queue->next < queue->progress->total) {
        *first = queue->next;
        queue->next += study_family_size(queue->runner->study, *first);
        return queue->next - *first;
    }
    queue->workers--;
    monitor_notify(&queue->monitor);
    return 0;
}

static void report(const TrialQueue *queue, Trial trial, const char *message) {
    const Runner *runner = queue->runner;
    const StrategyConfig *config =
        &g_array_index(runner->study->configs, StrategyConfig, trial.config);
    g_autofree char *text =
        g_strdup_printf("row %u, %s: %s", trial.row->number, config->name, message);
    runner->watcher(&(reckon_event){.kind = RECKON_EVENT_NOTICE, .text = text}, runner->payload);
}

// One problem's failure is its own, unless every other would meet it too. A replay goes on past
// a miss, to show how much is there.
static void note_error(TrialQueue *queue, Trial trial, const GError *error) {
    const Runner *runner = queue->runner;
    queue->broken_checks = error_is(error, ERROR_CHECK) ? queue->broken_checks + 1 : 0;
    if (!error || queue->fatal)
        return;
    if (error_is(error, ERROR_MODEL) || queue->broken_checks == MOST_BROKEN_CHECKS ||
        (error_is(error, ERROR_STORE) && !runner->study->engine->runtime.replay)) {
        queue->fatal = g_error_copy(error);
    } else if (queue->errors++ < MOST_REPORTED) {
        report(queue, trial, error->message);
    }
}

typedef struct {
    TrialQueue *queue;
    Trial trial;
} Running;

// A command that crashes does so in every run, and once is enough to show it.
static void pass_event(const reckon_event *event, void *payload) {
    const Running *running = payload;
    TrialQueue *queue = running->queue;
    if (event->kind == RECKON_EVENT_SEARCH)
        return;
    HOLDING(&queue->monitor);
    if (event->topic != RECKON_TOPIC_COMMAND_ERRORS)
        queue->runner->watcher(event, queue->runner->payload);
    else if (!queue->showed_command_errors)
        report(queue, running->trial, event->text);
    queue->showed_command_errors |= event->topic == RECKON_TOPIC_COMMAND_ERRORS;
}

static void run_trial(TrialQueue *queue, guint index, ReplyPool *pool) {
    const Runner *runner = queue->runner;
    Trial trial = study_trial(runner->study, index);
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = study_new_run(runner->study, trial, NULL);
    run->settings.interrupted = runner->interrupted;
    run->settings.pool = pool;
    run->settings.own_search = runner->own_search;
    run->settings.own_search.trial = index;
    run->watcher = pass_event;
    run->payload = &(Running){queue, trial};
    solver_solve(run, &error);
    const reckon_result *result = run->outcome ? &run->outcome->result : NULL;
    g_autoptr(TrialResult) owned = result ? trial_result_new(runner->study, trial, run) : NULL;
    const TrialResult *ended = owned;

    HOLDING(&queue->monitor);
    note_error(queue, trial, error);
    if (!ended)
        return;
    gint64 calls = result->usage->calls + result->usage->cached_calls;
    queue->met_budget |= result->limit == RECKON_LIMIT_ENGINE;
    if (runner->finished && result->limit != RECKON_LIMIT_ENGINE && !*runner->interrupted)
        runner->finished[index] = g_steal_pointer(&owned);
    if (result->stop == RECKON_STOP_BUDGET && !calls) { // it never ran
        if (!queue->met_budget && queue->unaffordable++ < MOST_REPORTED)
            report(queue, trial, run->search->stop->message);
        return;
    }
    queue->progress->done++;
    queue->progress->afresh += result->usage->calls > 0 || !result->usage->cached_calls;
    if (runner->tally)
        tally_add(runner->tally, index, ended);
    g_autofree char *text =
        runner->tells_rows ? json_to_text(ended->row, JSON_RESULT_PRECISION) : NULL;
    if (text)
        runner->watcher(&(reckon_event){RECKON_EVENT_ROW, text, index, queue->progress->total},
                        runner->payload);
    if (runner->rows)
        row_file_add(runner->rows, index, ended->row, queue->fatal ? NULL : &queue->fatal);
}

static void work(void *payload) {
    TrialQueue *queue = payload;
    for (guint first, count; (count = take_trials(queue, &first));) {
        g_autoptr(GHashTable) pool = count > 1 ? reply_pool_new() : NULL;
        g_autofree guint *order = pool ? sweep_order(&queue->runner->study->sweep) : NULL;
        for (guint i = 0; i < count && (!i || goes_on(queue)); i++)
            run_trial(queue, first + (order ? order[i] : 0), pool);
    }
}

void progress_tell(reckon_progress *progress, reckon_engine *engine, gint64 started,
                   reckon_watcher *watcher, void *payload) {
    Usage sent = runtime_sent(&engine->runtime);
    progress->seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    progress->calls = sent.calls;
    progress->tokens = sent.prompt_tokens + sent.completion_tokens;
    progress->cost_usd = sent.cost;
    watcher(&(reckon_event){RECKON_EVENT_EVAL, "", progress->done, progress->total,
                            .seconds = progress->seconds},
            payload);
}

static void watch(TrialQueue *queue) {
    const Runner *runner = queue->runner;
    gint64 started = g_get_monotonic_time();
    HOLDING(&queue->monitor);
    do {
        if (queue->workers)
            monitor_wait_until(&queue->monitor, g_get_monotonic_time() + TICK_USEC);
        progress_tell(queue->progress, runner->study->engine, started, runner->watcher,
                      runner->payload);
    } while (queue->workers);
}

reckon_stop runner_run(const Runner *runner, GError **error) {
    guint total = study_trials(runner->study);
    guint count = MIN(runner->parallel, total);
    TrialQueue queue = {runner, .workers = count, .progress = runner->progress};
    *queue.progress = (reckon_progress){.total = total};
    monitor_init_ranked(&queue.monitor, LOCK_EVAL);
    Workers *workers = workers_new(count);
    for (guint i = 0; i < count; i++)
        workers_push(workers, work, &queue);
    watch(&queue);
    workers_free(workers);
    monitor_clear(&queue.monitor);
    if (queue.fatal)
        g_propagate_error(error, queue.fatal);
    else if (queue.errors)
        fail(error, ERROR_CALL, "%u of %u runs failed, and count as wrong", queue.errors, total);
    if (*runner->interrupted)
        return RECKON_STOP_INTERRUPTED;
    return queue.fatal || queue.errors              ? RECKON_STOP_ERROR
           : queue.met_budget || queue.unaffordable ? RECKON_STOP_BUDGET
                                                    : RECKON_STOP_DONE;
}
