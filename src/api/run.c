#include "api/internal.h"

#include "api/result.h"
#include "base/error.h"
#include "base/limits.h"
#include "view/outcome.h"

#include <math.h>

_Static_assert(RECKON_MOST_INPUT_BYTES == LIMIT_INPUT_BYTES, "the header states this limit");

struct reckon_run {
    reckon_engine *engine;
    Problem *problem;
    Spec spec;
    reckon_watcher *watcher;
    void *payload;
    atomic_bool interrupted;
    char *id;
    gint64 started;
    Run *calls; // while solving
    Search *search;
    Result *result;
    char *json;
};

reckon_code reckon_run_new(reckon_run **run, reckon_engine *engine, const reckon_task *task,
                           const char *strategy, reckon_error **error) {
    GError *fault = NULL;
    Spec spec;
    *run = NULL;
    Source *const *sources = engine->shared.sources;
    InProcess in_process = {model_is_in_process(sources[AS_GENERATOR]->model),
                            model_is_in_process(sources[AS_JUDGE]->model)};
    if (!spec_resolve(&spec, strategy, task->task, in_process, &fault))
        return report_error(fault, error);
    *run = g_new0(reckon_run, 1);
    (*run)->engine = engine;
    (*run)->problem = problem_new(task->task);
    (*run)->spec = spec;
    return RECKON_OK;
}

reckon_code reckon_run_set_input(reckon_run *run, const char *field, const char *text,
                                 reckon_error **error) {
    GError *fault = NULL;
    problem_set(run->problem, field, text ? text : "", &fault);
    return report_error(fault, error);
}

void reckon_run_watch(reckon_run *run, reckon_watcher *watcher, void *payload) {
    run->watcher = watcher;
    run->payload = payload;
}

void reckon_run_cancel(reckon_run *run) {
    run->interrupted = true;
}

static RunFacts facts_so_far(const reckon_run *run) {
    const Shared *shared = &run->engine->shared;
    const Source *generator = shared->sources[AS_GENERATOR];
    const Source *judge = shared->sources[AS_JUDGE];
    return (RunFacts){.id = run->id,
                      .model = model_name(generator->model),
                      .judge = judge == generator ? NULL : model_name(judge->model),
                      .seed = shared->seed,
                      .has_prices = generator->price.known && judge->price.known,
                      .spending = run_spending(run->calls),
                      .seconds = (double)(g_get_monotonic_time() - run->started) / G_USEC_PER_SEC};
}

static void emit(reckon_run *run, reckon_event event) {
    if (!run->watcher)
        return;
    RunFacts facts = facts_so_far(run);
    g_autoptr(json_t) spending = spending_to_json(&facts);
    reckon_usage usage = usage_from_json(spending);
    event.usage = &usage;
    event.thoughts = run->search->graph->thoughts->len;
    event.seconds = facts.seconds;
    run->watcher(&event, run->payload);
}

static bool on_advance(void *payload, const char *what, gint64 done, gint64 total) {
    reckon_run *run = payload;
    emit(run,
         (reckon_event){.kind = RECKON_EVENT_SETUP, .text = what, .done = done, .total = total});
    return !run->interrupted;
}

static void on_notice(void *payload, const char *text) {
    emit(payload, (reckon_event){.kind = RECKON_EVENT_NOTICE, .text = text});
}

static void on_tick(void *payload) {
    reckon_run *run = payload;
    const GPtrArray *thoughts = run->search->graph->thoughts;
    const Thought *newest = thoughts->pdata[thoughts->len - 1];
    emit(run, (reckon_event){.kind = RECKON_EVENT_SEARCH, .text = newest->text});
}

static bool record(reckon_run *run, const json_t *result, bool has_ended, GError **error) {
    const Shared *shared = &run->engine->shared;
    if (!shared->store || (shared->replay && store_is_read_only(shared->store)))
        return true;
    g_autoptr(json_t) graph = has_ended ? graph_to_json(run->search->graph) : NULL;
    return store_put_run(shared->store,
                         &(StoredRun){run->id, result, graph, run_keys_read(run->calls)}, error);
}

// The run is listed before its first call, so that a store that cannot be written costs nothing.
static bool begin(reckon_run *run) {
    reckon_engine *engine = run->engine;
    run->id = g_strdup_printf("%08x%04x", g_random_int(), g_random_int() >> 16);
    run->started = g_get_monotonic_time();
    run->calls = run_new(&engine->shared, &(RunSetup){.id = run->id,
                                                      .interrupted = &run->interrupted,
                                                      .observer = {on_advance, on_notice, run},
                                                      .tick = on_tick});
    run->search = search_new(run->calls, run->problem, &run->spec, &engine->sampling);
    if (engine->seed_is_fresh) {
        g_autofree char *text =
            g_strdup_printf("using --seed %" G_GUINT64_FORMAT, engine->shared.seed);
        on_notice(run, text);
    }
    RunFacts facts = facts_so_far(run);
    g_autoptr(json_t) question = question_to_json(run->search, &facts);
    return record(run, question, false, &run->search->stop);
}

// Returns why the run failed, or NULL.
static GError *conclude(reckon_run *run, bool is_listed) {
    run_settle(run->calls);
    RunFacts facts = facts_so_far(run);
    gint64 reused = facts.spending.reused.calls;
    if (reused && !run->engine->shared.replay) {
        g_autofree char *text =
            g_strdup_printf("reused %" G_GINT64_FORMAT " stored repl%s; --fresh draws new ones",
                            reused, reused == 1 ? "y" : "ies");
        on_notice(run, text);
    }
    json_t *document = outcome_to_json(run->search, &facts);
    const GError *cause = outcome_error(run->search);
    cause = cause ? cause : run_store_error(run->calls);
    GError *failure = cause ? g_error_copy(cause) : NULL;
    if (is_listed && !run_store_error(run->calls))
        record(run, document, true, failure ? NULL : &failure);
    if (failure && !run->search->solved) {
        json_object_set_new(document, "status", json_string("error"));
        json_object_set_new(document, "stop", json_string("error"));
    }
    json_object_set_new(document, "error", json_text_or_null(failure ? failure->message : NULL));
    run->result = result_new(document);
    g_clear_pointer(&run->calls, run_free);
    return failure;
}

// Finds what can be found before anything is paid for. A replay needs neither model nor checker.
static bool can_start(const reckon_run *run, GError **error) {
    const Shared *shared = &run->engine->shared;
    for (Duty duty = 0; duty < DUTY_COUNT && !shared->replay; duty++)
        if (!model_check(shared->sources[duty]->model, spec_wants(&run->spec, duty), error))
            return false;
    return shared->replay || check_can_run(run->problem->task, error);
}

reckon_code reckon_run_solve(reckon_run *run, reckon_error **error) {
    GError *fault = NULL;
    if (run->search)
        fail(&fault, ERROR_USAGE, "a run can be solved only once");
    if (fault || !problem_finish(run->problem, &fault) || !can_start(run, &fault))
        return report_error(fault, error);
    bool is_listed = begin(run);
    if (is_listed)
        run->spec.strategy->search(run->search);
    return report_error(conclude(run, is_listed), error);
}

const reckon_result *reckon_run_result(const reckon_run *run) {
    return run->result ? &run->result->result : NULL;
}

const char *reckon_run_json(reckon_run *run, bool with_graph) {
    if (!run->result)
        return NULL;
    g_autoptr(json_t) document = json_copy(run->result->document);
    if (with_graph)
        json_object_update_new(document, graph_to_json(run->search->graph));
    g_free(run->json);
    run->json = json_to_text(document, JSON_RESULT_PRECISION);
    return run->json;
}

void reckon_run_free(reckon_run *run) {
    if (!run)
        return;
    g_free(run->id);
    g_free(run->json);
    result_free(run->result);
    search_free(run->search);
    problem_free(run->problem);
    g_free(run);
}
