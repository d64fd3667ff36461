// A run from start to end: what is checked first, the search, its grade and its record.
#include "solve/handles.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "check/check.h"
#include "check/grade.h"
#include "search/confirm_winner.h"
#include "solve/outcome.h"

#include <math.h>

enum { CALLS_PER_PROBLEM = 1000, CALLS_PER_PART = 10, SMALL_PART_BYTES = 1000 };

reckon_run *solver_new(reckon_engine *engine, const Spec *spec) {
    reckon_run *run = g_new0(reckon_run, 1);
    run->engine = engine;
    run->settings = engine->settings;
    run->settings.interrupted = &run->cancelled;
    run->problem = problem_new(spec->task);
    run->spec = *spec;
    run->id = g_strdup_printf("%08x%04x", g_random_int(), g_random_int() >> 16);
    run->tables = g_array_new(FALSE, FALSE, sizeof(reckon_observer_table));
    return run;
}

void solver_free(reckon_run *run) {
    if (!run)
        return;
    for (guint i = 0; i < run->tables->len; i++) {
        const reckon_observer_table *table = &g_array_index(run->tables, reckon_observer_table, i);
        if (table->destroy)
            table->destroy(table->payload);
    }
    g_array_unref(run->tables);
    g_free(run->id);
    g_free(run->label.text);
    right_answers_free(run->label.right);
    g_free(run->report);
    g_free(run->json);
    outcome_free(run->outcome);
    search_free(run->search);
    request_free(run->conversation);
    problem_free(run->problem);
    g_free(run);
}

static void emit(reckon_run *run, reckon_event event) {
    if (!run->watcher || !run->search)
        return;
    RunFacts facts = run_facts(run);
    reckon_usage usage = usage_so_far(&facts);
    event.usage = &usage;
    event.thoughts = run->search->graph->thoughts->len;
    event.seconds = facts.seconds;
    event.best_score = run->search->answers.best_scores.check;
    run->watcher(&event, run->payload);
}

static void on_setup(void *payload, const char *what, gint64 done, gint64 total) {
    reckon_run *run = payload;
    emit(run,
         (reckon_event){.kind = RECKON_EVENT_SETUP, .text = what, .done = done, .total = total});
}

static void on_notice(void *payload, NoticeTopic topic, const char *text) {
    emit(payload, topic == NOTICE_DELTA
                      ? (reckon_event){RECKON_EVENT_REPLY, text}
                      : (reckon_event){RECKON_EVENT_NOTICE, text, .topic = (reckon_topic)topic});
}

static void on_tick(void *payload) {
    reckon_run *run = payload;
    if (!run->search)
        return;
    if (!run->outcome)
        record_progress(run);
    const GPtrArray *thoughts = run->search->graph->thoughts;
    const Thought *newest = thoughts->pdata[thoughts->len - 1];
    emit(run, (reckon_event){.kind = RECKON_EVENT_SEARCH, .text = newest->text});
}

static CallScheduler *open_calls(reckon_run *run, SchedulerSetup setup) {
    setup.id = run->id;
    if (!setup.interrupted)
        setup.interrupted = run->settings.interrupted;
    setup.seed = run->settings.seed;
    setup.problem = run->problem->text;
    setup.secrets = problem_secrets(run->problem);
    setup.keeps_apart = run->settings.keeps_apart;
    setup.stores_nothing = run->settings.stores_nothing;
    setup.is_for_client = run->settings.is_for_client;
    setup.report_setup = on_setup;
    setup.notify = on_notice;
    setup.payload = run;
    setup.tick = on_tick;
    return scheduler_new(&run->engine->runtime, &setup);
}

// The default cap stops a runaway, which a long input cut into many parts is not.
static Amounts caps_for(const reckon_run *run, const CostEstimate *estimate) {
    Amounts caps = run->settings.caps;
    gsize parts = estimate->parts;
    if (estimate->guesses_parts)
        parts = MAX(parts, strlen(run->problem->text) / SMALL_PART_BYTES);
    if (isnan(caps.of[CAP_CALLS]))
        caps.of[CAP_CALLS] = CALLS_PER_PROBLEM + CALLS_PER_PART * (double)parts +
                             estimate->sentences + estimate->decisions;
    return caps;
}

// A call reserves its whole limit, so a client's must not use up the budget by itself.
static guint raised_limit(const RunSettings *settings) {
    enum { CALLS_THAT_FIT = 16 };
    return (guint)fmin(MIN(settings->sampling.most_tokens, LIMIT_REPLY_TOKENS),
                       settings->caps.of[CAP_TOKENS] / CALLS_THAT_FIT);
}

static bool begin(reckon_run *run, const CostEstimate *estimate) {
    run->settings.sampling.raised_tokens = raised_limit(&run->settings);
    run->started = g_get_monotonic_time();
    run->calls = open_calls(
        run, (SchedulerSetup){.caps = caps_for(run, estimate), .pool = run->settings.pool});
    run->search = search_new(run->calls, run->problem, &run->spec, &run->settings.sampling);
    run->search->person = run->person;
    run->search->oracle_label = spec_is_on(&run->spec, &oracle_key) ? run->label.text : NULL;
    if (run->engine->seed_is_fresh && !run->settings.is_batch_run) {
        g_autofree char *text =
            g_strdup_printf("using --seed %" G_GUINT64_FORMAT, run->settings.seed);
        on_notice(run, NOTICE_OTHER, text);
    }
    return record_start(run, &run->search->stop);
}

// On a call path of its own, so that a spent budget leaves no answer ungraded. Returns whether it
// has written to the store.
static bool add_grade(reckon_run *run, GPtrArray *keys) {
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.caps = caps_none(), .only_grades = true});
    outcome_grade(run->outcome, calls, &run->label,
                  run->engine->runtime.store && !run->settings.stores_nothing);
    scheduler_drain(calls);
    return scheduler_claim_entries(calls, keys);
}

// Checks the winner anew, on a call path of its own but by the run's deadline. Returns whether it
// has written to the store.
static bool confirm(reckon_run *run, GPtrArray *keys) {
    static const atomic_bool never;
    const Task *task = run->problem->task;
    if (!task->kind->end_run && (!run->engine->runtime.reuses_checks || !task->checks.command.argv))
        return false;
    scheduler_keep_time(run->calls, 0);
    Amounts caps = caps_none();
    caps.of[CAP_SECONDS] = scheduler_seconds_left(run->calls);
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.interrupted = task->kind->end_run ? &never : NULL,
                                         .caps = caps,
                                         .only_grades = true});
    if (task->kind->end_run)
        task->kind->end_run(run->search, calls);
    else
        confirm_winner(run->search, calls);
    scheduler_drain(calls);
    return scheduler_claim_entries(calls, keys);
}

static void tell_of_reuse(reckon_run *run, gint64 reused) {
    g_autofree char *text =
        g_strdup_printf("reused %" G_GINT64_FORMAT " stored repl%s; --fresh draws new ones", reused,
                        reused == 1 ? "y" : "ies");
    if (reused && !run->engine->runtime.replay && !run->settings.is_batch_run)
        on_notice(run, NOTICE_OTHER, text);
}

static void conclude(reckon_run *run, bool can_record) {
    scheduler_drain(run->calls);
    run->progress = scheduler_progress(run->calls);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    bool has_written = scheduler_claim_entries(run->calls, keys);
    has_written |= confirm(run, keys);
    RunFacts facts = run_facts(run);
    tell_of_reuse(run, facts.spending.reused.calls);
    run->outcome = outcome_new(run->search, &facts);
    const GError *store_error = scheduler_store_error(run->calls);
    outcome_fail(run->outcome, store_error ? g_error_copy(store_error) : NULL);
    if ((run->label.text || run->settings.is_trial) && !run->outcome->error &&
        !*run->settings.interrupted)
        has_written |= add_grade(run, keys);
    outcome_seal(run->outcome);
    if (can_record && !store_error)
        record_end(run, keys, has_written);
    g_clear_pointer(&run->calls, scheduler_free);
}

static bool goes_on(void *run, const char *what, gint64 done, gint64 total) {
    on_setup(run, what, done, total);
    return !*((reckon_run *)run)->settings.interrupted;
}

static void tell(void *run, const char *text) {
    on_notice(run, NOTICE_OTHER, text);
}

// A judge that is on trial has no file, and was just fitted to this model and task. A model that is
// still to be downloaded is left until the run has begun, and can show its progress.
static bool check_judge(const reckon_run *run, GError **error) {
    const Runtime *runtime = &run->engine->runtime;
    const LearnedJudge *judge = spec_learned_judge(&run->spec);
    if (!judge || !judge->path)
        return true;
    if (runtime_has(runtime, ROLE_ESCALATION) && !runtime_has(runtime, ROLE_JUDGE) &&
        judge->subject != JUDGES_CHOICES)
        return fail(error, ERROR_USAGE,
                    "with --escalate, name the model of the judge %s with --judge-model",
                    judge->path);
    PricedModel *priced = runtime->models[ROLE_JUDGE];
    if (!learned_judge_fits_task(judge, run->problem->task, error) ||
        !model_check(priced->model, WANT_HIDDEN, error))
        return false;
    Observer observer = {goes_on, tell, (reckon_run *)run};
    g_auto(GStrv) files = priced->model->type->files(priced->model, false, &observer, NULL);
    if (!files && !run->search)
        return true;
    const char *digest =
        priced_model_digest(priced, runtime->store, runtime->replay, &observer, error);
    return digest && learned_judge_fits_model(judge, model_name(priced->model), digest, error);
}

// A replay needs neither model nor checker.
bool solver_check_prerequisites(const reckon_run *run, bool will_grade, GError **error) {
    const Runtime *runtime = &run->engine->runtime;
    for (ModelRole role = 0;
         role < MODEL_ROLE_COUNT && !runtime->replay && run->estimate.most_calls; role++)
        if (!model_check(runtime->models[role]->model,
                         role == ROLE_ESCALATION ? WANT_TEXT : spec_wants(&run->spec, role), error))
            return false;
    const Task *task = run->problem->task;
    if (!check_judge(run, error))
        return false;
    if (!runtime->replay && spec_needs_person(&run->spec) && !run->person.score)
        return fail(
            error, ERROR_USAGE,
            "this strategy has a person score thoughts, and there is no terminal to ask on, nor a reckon_person");
    const Strategy *strategy = run->spec.strategy;
    if (!runtime->replay && strategy->can_run && !strategy->can_run(!runtime->lifts_sandbox, error))
        return false;
    return runtime->replay || check_can_run(task, will_grade, !runtime->lifts_sandbox, error);
}

static bool prepare(reckon_run *run, CostEstimate *estimate, GError **error) {
    if (run->search)
        return fail(error, ERROR_USAGE, "a run can be solved only once");
    if (!problem_finish(run->problem, error) || !grade_prepare(run->problem, &run->label, error))
        return false;
    if (spec_is_on(&run->spec, &oracle_key) && !run->label.text)
        return fail(error, ERROR_USAGE,
                    "oracle=on picks a state by the right answer: give that with --label");
    *estimate = estimate_run(run->problem, &run->spec, &run->settings.sampling);
    run->estimate.most_calls = estimate->most.calls;
    *error = g_steal_pointer(&estimate->error);
    return !*error;
}

// A user's own grader may mean anything by a label.
static bool review_input(reckon_run *run, bool will_search, GError **error) {
    const Runtime *runtime = &run->engine->runtime;
    const Task *task = run->problem->task;
    if (!task->kind->review_input || runtime->replay)
        return true;
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.caps = caps_none(), .is_dry = true, .only_grades = true});
    const char *label = task_has_grader(task) ? NULL : run->label.text;
    return check_can_run(task, false, !runtime->lifts_sandbox, error) &&
           task->kind->review_input(calls, run->problem, label, will_search, error);
}

bool solver_check_problem(reckon_run *run, GError **error) {
    g_auto(CostEstimate) estimate = {0};
    if (!prepare(run, &estimate, error) || !review_input(run, false, error))
        return false;
    gsize repeated = run->conversation ? request_bytes(run->conversation) : 0;
    if (json_is_object(problem_as_json(run->problem))) // only one field is cut
        repeated += strlen(run->problem->text);
    Amounts caps = caps_for(run, &estimate);
    run->estimate = (reckon_estimate){estimate.most.calls, caps.of[CAP_CALLS],  estimate.parts,
                                      (int64_t)repeated,   caps.of[CAP_TOKENS], caps.of[CAP_USD],
                                      caps.of[CAP_SECONDS]};
    return true;
}

char *solver_lint_task(reckon_run *run, guint *error_count, GError **error) {
    g_auto(CostEstimate) estimate = {0};
    if (!prepare(run, &estimate, error) ||
        !check_can_run(run->problem->task, true, !run->engine->runtime.lifts_sandbox, error))
        return NULL;
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.caps = caps_none(), .is_dry = true});
    g_autoptr(Search) search = search_new(calls, run->problem, &run->spec, &run->settings.sampling);
    return task_lint_report(search, error_count, error);
}

// Adds the input's files that could not be read to the result's `missing_parts`.
static void report_unread_files(Search *search) {
    enum { MOST_NAMED = 10 };
    size_t count = search->problem->unread_files->len;
    if (!count)
        return;
    if (!json_object_get(search->report.details, "missing_parts"))
        json_object_set_new(search->report.details, "missing_parts", json_array());
    g_autoptr(GString) named = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const UnreadFile *file = &g_array_index(search->problem->unread_files, UnreadFile, i);
        json_array_append_new(
            json_object_get(search->report.details, "missing_parts"),
            json_pack("{ssssss}", "scope", file->name, "text", "", "reason", file->reason));
        search->report.is_incomplete |= file->is_document;
        if (i < MOST_NAMED)
            g_string_append_printf(named, "\n  %s", file->reason);
    }
    json_append_printf(search->report.warnings,
                       "%zu file%s of the input could not be read in full:%s", count,
                       text_plural((gint64)count), named->str);
}

bool solver_solve(reckon_run *run, GError **error) {
    g_auto(CostEstimate) estimate = {0};
    if (!prepare(run, &estimate, error) ||
        !solver_check_prerequisites(run, run->label.text != NULL, error))
        return false;
    if (!run->settings.is_trial &&
        !review_input(run, true, error)) // a data set is reviewed at first
        return false;
    const TaskKind *kind = run->problem->task->kind;
    if (kind->open_run && !kind->open_run(run->problem, run->engine->info.store, error))
        return false;
    bool is_listed = begin(run, &estimate);
    if (is_listed && check_judge(run, &run->search->stop) &&
        (!kind->begin_run || kind->begin_run(run->search))) {
        const OwnSearch *own = &run->settings.own_search;
        if (own->search)
            own->search(run, own->trial, own->payload);
        else
            search_run(run->search);
        if (kind->review_winner)
            kind->review_winner(run->search);
        report_unread_files(run->search);
    }
    conclude(run, is_listed);
    if (kind->close_run)
        kind->close_run(run->problem);
    if (run->outcome->error)
        g_propagate_error(error, g_error_copy(run->outcome->error));
    return !run->outcome->error;
}

// The strategy itself gives the first prompts: it runs until it would have to wait for them.
char *solver_plan(reckon_run *run, bool as_json, GError **error) {
    g_auto(CostEstimate) estimate = {0};
    if (!prepare(run, &estimate, error))
        return NULL;
    Amounts caps = caps_for(run, &estimate);
    g_autoptr(CallScheduler) calls =
        open_calls(run, (SchedulerSetup){.caps = caps, .is_dry = true});
    g_autoptr(Search) search = search_new(calls, run->problem, &run->spec, &run->settings.sampling);
    search_run(search);
    if (error_is(search->stop, ERROR_CHECK) || error_is(search->stop, ERROR_USAGE)) {
        g_propagate_error(error, g_steal_pointer(&search->stop));
        return NULL;
    }
    return dry_run_report(&estimate, run->engine->runtime.models[ROLE_GENERATOR]->model,
                          scheduler_first_requests(calls), caps.of[CAP_CALLS], as_json);
}
