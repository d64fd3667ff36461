// A run from start to end: what is checked first, the search, its grade and its record.
#include "api/internal.h"

#include "base/error.h"
#include "solve/dry_run.h"
#include "solve/grading.h"
#include "solve/outcome.h"
#include "task/grade.h"

#include <math.h>

enum {
    CALLS_PER_PROBLEM = 1000,
    CALLS_PER_PART = 10,
    CHECKPOINT_USEC = 500000,
    CHECKPOINT_SPACING = 100
};

reckon_run *solver_new(reckon_engine *engine, const Spec *spec) {
    reckon_run *run = g_new0(reckon_run, 1);
    run->engine = engine;
    run->settings = engine->settings;
    run->settings.interrupted = &run->cancelled;
    run->problem = problem_new(spec->task);
    run->spec = *spec;
    run->id = g_strdup_printf("%08x%04x", g_random_int(), g_random_int() >> 16);
    return run;
}

static RunFacts facts_so_far(const reckon_run *run) {
    const Runtime *runtime = &run->engine->runtime;
    const PricedModel *generator = runtime->sources[AS_GENERATOR];
    const PricedModel *judge = runtime->sources[AS_JUDGE];
    return (RunFacts){.id = run->id,
                      .model = model_name(generator->model),
                      .judge = judge == generator ? NULL : model_name(judge->model),
                      .seed = run->settings.seed,
                      .has_prices = generator->price.known && judge->price.known,
                      .spending = scheduler_spending(run->calls),
                      .seconds = (double)(g_get_monotonic_time() - run->started) / G_USEC_PER_SEC};
}

static void emit(reckon_run *run, reckon_event event) {
    if (!run->watcher || !run->search)
        return;
    RunFacts facts = facts_so_far(run);
    Usage all = spending_total(&facts);
    reckon_usage usage = {facts.spending.sent.calls,
                          facts.spending.reused.calls,
                          all.prompt_tokens,
                          all.completion_tokens,
                          all.cost,
                          all.estimated_calls > 0};
    event.usage = &usage;
    event.thoughts = run->search->graph->thoughts->len;
    event.seconds = facts.seconds;
    run->watcher(&event, run->payload);
}

static bool on_advance(void *payload, const char *what, gint64 done, gint64 total) {
    reckon_run *run = payload;
    emit(run,
         (reckon_event){.kind = RECKON_EVENT_SETUP, .text = what, .done = done, .total = total});
    return !*run->settings.interrupted;
}

static void on_notice(void *payload, const char *text) {
    emit(payload, (reckon_event){.kind = RECKON_EVENT_NOTICE, .text = text});
}

static bool record(reckon_run *run, StoredRun stored, bool with_graph, GError **error) {
    const Runtime *runtime = &run->engine->runtime;
    if (!runtime->store || (runtime->replay && store_is_read_only(runtime->store)))
        return true;
    g_autofree char *graph = with_graph ? graph_to_text(run->search, NULL) : NULL;
    stored.id = run->id;
    stored.graph = graph;
    return store_put_run(runtime->store, &stored, error);
}

// Stores the graph so far, for whoever is watching, in a bounded share of the time.
static void checkpoint(reckon_run *run) {
    gint64 now = g_get_monotonic_time();
    guint thoughts = run->search->graph->thoughts->len;
    if (now < run->next_checkpoint || thoughts == run->checkpointed)
        return;
    RunFacts facts = facts_so_far(run);
    g_autoptr(json_t) question = question_to_json(run->search, &facts);
    json_object_set_new(question, "usage", spending_to_json(&facts));
    record(run, (StoredRun){.result = question}, true, NULL);
    run->checkpointed = thoughts;
    run->next_checkpoint =
        now + MAX(CHECKPOINT_USEC, CHECKPOINT_SPACING * (g_get_monotonic_time() - now));
}

static void on_tick(void *payload) {
    reckon_run *run = payload;
    if (!run->search)
        return;
    checkpoint(run);
    const GPtrArray *thoughts = run->search->graph->thoughts;
    const Thought *newest = thoughts->pdata[thoughts->len - 1];
    emit(run, (reckon_event){.kind = RECKON_EVENT_SEARCH, .text = newest->text});
}

static CallScheduler *open_calls(reckon_run *run, SchedulerSetup setup) {
    setup.id = run->id;
    setup.interrupted = run->settings.interrupted;
    setup.seed = run->settings.seed;
    setup.problem = run->problem->text;
    setup.keeps_apart = run->settings.keeps_apart;
    setup.observer = (Observer){on_advance, on_notice, run};
    setup.tick = on_tick;
    return scheduler_new(&run->engine->runtime, &setup);
}

// The default cap stops a runaway, which a long input cut into many parts is not.
static Amounts caps_for(const reckon_run *run, const CostEstimate *estimate) {
    Amounts caps = run->settings.caps;
    if (isnan(caps.of[CAP_CALLS]))
        caps.of[CAP_CALLS] = CALLS_PER_PROBLEM + CALLS_PER_PART * (double)estimate->parts;
    return caps;
}

// The run is listed before its first call, so that a store that cannot be written costs nothing.
// Of many runs, one proves that; the others are listed at their first checkpoint or their end.
static bool begin(reckon_run *run, const CostEstimate *estimate) {
    run->started = g_get_monotonic_time();
    run->next_checkpoint = run->started + CHECKPOINT_USEC;
    run->calls = open_calls(run, (SchedulerSetup){.caps = caps_for(run, estimate)});
    run->search = search_new(run->calls, run->problem, &run->spec, &run->settings.sampling);
    run->search->person = run->person;
    run->search->oracle_label = spec_is_on(&run->spec, &oracle_key) ? run->label : NULL;
    if (run->engine->seed_is_fresh && !run->settings.is_one_of_many) {
        g_autofree char *text =
            g_strdup_printf("using --seed %" G_GUINT64_FORMAT, run->settings.seed);
        on_notice(run, text);
    }
    if (run->settings.is_one_of_many && atomic_exchange(&run->engine->has_listed_a_run, true))
        return true;
    RunFacts facts = facts_so_far(run);
    g_autoptr(json_t) question = question_to_json(run->search, &facts);
    return record(run, (StoredRun){.result = question}, false, &run->search->stop);
}

// On a call path of its own, so that a spent budget leaves no answer ungraded.
static void add_grade(reckon_run *run, json_t *document, GError **error) {
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.caps = caps_none(), .only_grades = true});
    outcome_grade(document, run->search, calls, run->label, error);
}

// Returns why the run failed, or NULL.
static GError *conclude(reckon_run *run, bool is_listed) {
    scheduler_drain(run->calls);
    RunFacts facts = facts_so_far(run);
    gint64 reused = facts.spending.reused.calls;
    if (reused && !run->engine->runtime.replay && !run->settings.is_one_of_many) {
        g_autofree char *text =
            g_strdup_printf("reused %" G_GINT64_FORMAT " stored repl%s; --fresh draws new ones",
                            reused, reused == 1 ? "y" : "ies");
        on_notice(run, text);
    }
    json_t *document = outcome_to_json(run->search, &facts);
    const GError *cause = outcome_error(run->search);
    cause = cause ? cause : scheduler_store_error(run->calls);
    GError *failure = cause ? g_error_copy(cause) : NULL;
    if ((run->label || run->settings.always_grades) && !failure && !*run->settings.interrupted)
        add_grade(run, document, &failure);
    if (is_listed && !scheduler_store_error(run->calls))
        record(run,
               (StoredRun){
                   .result = document, .has_ended = true, .keys = scheduler_keys_read(run->calls)},
               true, failure ? NULL : &failure);
    if (failure && !run->search->solved) {
        json_object_set_new(document, "status", json_string("error"));
        json_object_set_new(document, "stop", json_string("error"));
    }
    json_object_set_new(document, "error", json_text_or_null(failure ? failure->message : NULL));
    run->result = result_new(document);
    g_clear_pointer(&run->calls, scheduler_free);
    return failure;
}

// A replay needs neither model nor checker.
bool solver_check_means(const reckon_run *run, bool will_grade, GError **error) {
    const Runtime *runtime = &run->engine->runtime;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT && !runtime->replay; role++)
        if (!model_check(runtime->sources[role]->model, spec_wants(&run->spec, role), error))
            return false;
    const Task *task = run->problem->task;
    if (!runtime->replay && spec_needs_person(&run->spec) && !run->person.score)
        return fail(
            error, ERROR_USAGE,
            "this strategy has a person score thoughts, and there is no terminal to ask on, nor a reckon_person");
    return runtime->replay || (check_can_run(&task->check, error) &&
                               (!will_grade || check_can_run(&task->grade, error)));
}

static bool prepare(reckon_run *run, CostEstimate *estimate, GError **error) {
    if (run->search)
        return fail(error, ERROR_USAGE, "a run can be solved only once");
    if (!problem_finish(run->problem, error) || !grade_accepts(run->problem, run->label, error))
        return false;
    if (spec_is_on(&run->spec, &oracle_key) && !run->label)
        return fail(error, ERROR_USAGE,
                    "oracle=on picks a state by the right answer: give that with --label");
    *estimate = estimate_cost(run->problem, &run->spec);
    *error = g_steal_pointer(&estimate->error);
    return !*error;
}

bool solver_check_problem(reckon_run *run, GError **error) {
    g_auto(CostEstimate) estimate = {0};
    return prepare(run, &estimate, error);
}

bool solver_solve(reckon_run *run, GError **error) {
    g_auto(CostEstimate) estimate = {0};
    if (!prepare(run, &estimate, error) || !solver_check_means(run, run->label != NULL, error))
        return false;
    bool is_listed = begin(run, &estimate);
    if (is_listed)
        search_run(run->search);
    *error = conclude(run, is_listed);
    return !*error;
}

double solver_most_calls(reckon_run *run) {
    g_autoptr(GError) error = NULL;
    g_auto(CostEstimate) estimate = {0};
    prepare(run, &estimate, &error);
    return MIN(estimate.most.calls, caps_for(run, &estimate).of[CAP_CALLS]);
}

// The strategy itself gives the first prompts: it runs until it would have to wait for them.
reckon_code reckon_run_plan(reckon_run *run, bool as_json, const char **report,
                            reckon_error **error) {
    GError *fault = NULL;
    g_auto(CostEstimate) estimate = {0};
    *report = NULL;
    if (!prepare(run, &estimate, &fault))
        return report_error(fault, error);
    Amounts caps = caps_for(run, &estimate);
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.caps = caps, .is_dry = true});
    g_autoptr(Search) search = search_new(calls, run->problem, &run->spec, &run->settings.sampling);
    search_run(search);
    g_free(run->report);
    *report = run->report =
        dry_run_report(&estimate, scheduler_first_requests(calls), caps.of[CAP_CALLS], as_json);
    return RECKON_OK;
}
