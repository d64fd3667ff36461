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
    if (!spec_resolve(&spec, strategy, task->task, model_is_in_process(engine->model), &fault))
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

static double seconds_so_far(const reckon_run *run) {
    return (double)(g_get_monotonic_time() - run->started) / G_USEC_PER_SEC;
}

static void emit(reckon_run *run, reckon_event event) {
    if (!run->watcher)
        return;
    Usage usage = run_usage(run->calls);
    event.usage = &(reckon_usage){.calls = usage.calls,
                                  .prompt_tokens = usage.prompt_tokens,
                                  .completion_tokens = usage.completion_tokens,
                                  .cost_usd = NAN,
                                  .estimated = usage.estimated_calls > 0};
    event.thoughts = run->search->graph->thoughts->len;
    event.seconds = seconds_so_far(run);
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

static void search_and_conclude(reckon_run *run) {
    reckon_engine *engine = run->engine;
    const Observer observer = {on_advance, on_notice, run};
    run->started = g_get_monotonic_time();
    run->calls = run_new(&(RunSetup){.model = engine->model,
                                     .workers = engine->workers,
                                     .seed = engine->seed,
                                     .interrupted = &run->interrupted,
                                     .observer = &observer,
                                     .tick = on_tick});
    run->search = search_new(run->calls, run->problem, &run->spec, &engine->sampling);
    if (engine->seed_is_fresh) {
        g_autofree char *text = g_strdup_printf("using --seed %" G_GUINT64_FORMAT, engine->seed);
        on_notice(run, text);
    }
    run->spec.strategy->search(run->search);
    run_settle(run->calls);

    g_autofree char *id = g_strdup_printf("%08x%04x", g_random_int(), g_random_int() >> 16);
    RunFacts facts = {id, model_name(engine->model), run_usage(run->calls), seconds_so_far(run)};
    run->result = result_new(outcome_to_json(run->search, &facts));
    json_object_set_new(run->result->document, "seed", json_integer((json_int_t)engine->seed));
    g_clear_pointer(&run->calls, run_free);
}

reckon_code reckon_run_solve(reckon_run *run, reckon_error **error) {
    GError *fault = NULL;
    if (run->search)
        fail(&fault, ERROR_USAGE, "a run can be solved only once");
    if (fault || !problem_finish(run->problem, &fault) ||
        !check_can_run(run->problem->task, &fault))
        return report_error(fault, error);
    search_and_conclude(run);
    const GError *failure = outcome_error(run->search);
    return report_error(failure ? g_error_copy(failure) : NULL, error);
}

const reckon_result *reckon_run_result(const reckon_run *run) {
    return run->result ? &run->result->result : NULL;
}

const char *reckon_run_json(reckon_run *run, bool with_graph) {
    if (!run->result)
        return NULL;
    g_autoptr(json_t) document = json_copy(run->result->document);
    if (with_graph)
        graph_add_to_json(run->search->graph, document);
    g_free(run->json);
    run->json = json_to_text(document, JSON_REAL_PRECISION(12));
    return run->json;
}

void reckon_run_free(reckon_run *run) {
    if (!run)
        return;
    g_free(run->json);
    result_free(run->result);
    search_free(run->search);
    problem_free(run->problem);
    g_free(run);
}
