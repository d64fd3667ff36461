#include "base/error.h"
#include "base/invariant.h"
#include "calls/future.h"
#include "model/reasoning.h"

#include <math.h>

enum {
    TICK_USEC = 50000,
    CHECK_GRACE_USEC = 1000000, // past a deadline, so that an answer in hand is not left unchecked
};

static void future_free(Future *future) {
    request_free(future->request);
    reply_free(future->call.reply);
    g_clear_error(&future->call.error);
    g_clear_error(&future->shortfall);
    subprocess_free(future->command);
    subprocess_result_free(future->result);
    json_decref(future->value);
    g_free(future->key);
    g_free(future->reuse_key);
    g_free(future->pool_key);
    g_free(future->digest);
    g_free(future->sampled_digest);
    g_free(future->accounted);
    g_free(future);
}

bool scheduler_may_go_on(CallScheduler *calls, GError **error) {
    return *calls->setup.interrupted ? fail(error, ERROR_CANCELLED, "interrupted")
                                     : budget_has_time(&calls->guard, error);
}

// Ctrl-C and a deadline end what is under way. After any other stop, what is paid for finishes.
static bool must_cancel(CallScheduler *calls) {
    GError *why = NULL;
    if (scheduler_may_go_on(calls, &why))
        return false;
    scheduler_stop(calls, why);
    return true;
}

static bool advance_setup(void *payload, const char *what, gint64 done, gint64 total) {
    CallScheduler *calls = payload;
    calls->setup.report_setup(calls->setup.payload, what, done, total);
    return !must_cancel(calls);
}

static void pass_notice(void *payload, const char *text) {
    const SchedulerSetup *setup = &((CallScheduler *)payload)->setup;
    setup->notify(setup->payload, NOTICE_OTHER, text);
}

CallScheduler *scheduler_new(Runtime *runtime, const SchedulerSetup *setup) {
    CallScheduler *calls = g_new0(CallScheduler, 1);
    calls->runtime = runtime;
    calls->setup = *setup;
    calls->observer = (Observer){advance_setup, pass_notice, calls};
    budget_init(&calls->ledger, false, &setup->caps, NULL);
    budget_init(&calls->guard, false, &setup->caps, setup->only_grades ? NULL : runtime->budget);
    calls->journal =
        (Journal){runtime->store, setup->id, budget_deadline(&calls->guard), setup->stores_nothing};
    calls->first_requests = g_ptr_array_new();
    calls->futures = g_ptr_array_new_with_free_func((GDestroyNotify)future_free);
    calls->asked = g_hash_table_new(g_str_hash, g_str_equal);
    monitor_init_ranked(&calls->monitor, LOCK_SCHEDULER);
    return calls;
}

_Static_assert(ROLE_GENERATOR == 0 && ROLE_JUDGE == 1, "a store key has the role as a number");

Future *scheduler_ask(CallScheduler *calls, ModelRole role, Request *request, const char *draw) {
    for (guint i = 0; i < request->messages->len; i++)
        secrets_mask_prompt(calls->setup.secrets,
                            &g_array_index(request->messages, Message, i).text);
    if (request->reply_start) {
        secrets_mask_prompt(calls->setup.secrets, &request->reply_start);
        for (char **choice = request->choices; choice && *choice; choice++)
            secrets_mask_prompt(calls->setup.secrets, choice);
    }
    ModelRole taker = scheduler_role_for(calls, role);
    request->settings = model_options(calls->runtime->models[taker]->model)->settings;
    double top_p = request->chat ? json_number_value(chat_member(request->chat, "top_p")) : 0;
    request->settings.top_p = top_p > 0 ? top_p : request->settings.top_p;
    g_autofree char *context =
        g_strdup_printf("%" G_GUINT64_FORMAT " %d %s", calls->setup.seed, role, draw);
    char *digest = request_digest(request, context);
    Future *future = g_hash_table_lookup(calls->asked, digest);
    if (future) {
        request_free(request);
        g_free(digest);
        return future;
    }
    Request sampled = *request;
    sampled.temperature = request->sampled_temperature;
    enum { SEED_DIGITS = 7 }; // 28 bits, which every service takes
    g_autofree char *seed = g_strndup(digest, SEED_DIGITS);
    request->seed = (guint32)g_ascii_strtoull(seed, NULL, 16);
    future = future_new(calls, &calls->unadmitted);
    future->request = request;
    future->digest = digest;
    if (calls->runtime->replay && sampled.temperature)
        future->sampled_digest = request_digest(&sampled, context);
    future->role = taker;
    future->priced = calls->runtime->models[taker];
    future->pool_key = calls->setup.pool ? reply_pool_key(request, context, taker) : NULL;
    g_hash_table_insert(calls->asked, digest, future);
    LOG_FUTURE(future, "ask", "%u samples of up to %u tokens, of the %s", request->samples,
               request->max_tokens, role == ROLE_JUDGE ? "judge" : "generator");
    return future;
}

void scheduler_escalate(CallScheduler *calls) {
    calls->is_escalated = true;
    g_hash_table_remove_all(calls->asked);
}

Future *scheduler_command(CallScheduler *calls, Subprocess *command) {
    Future *future = future_new(calls, &calls->new_commands);
    future->command = command;
    return future;
}

static void cancel_all(CallScheduler *calls, bool spares_checks) {
    if (!spares_checks)
        command_futures_cancel(calls);
    if (calls->is_cancelled)
        return;
    calls->is_cancelled = true;
    for (guint i = 0; i < calls->futures->len; i++)
        ((Future *)calls->futures->pdata[i])->call.cancelled = true;
    model_calls_cancel(calls);
}

static Notice *next_notice(CallScheduler *calls) {
    HOLDING(&calls->monitor);
    return g_queue_pop_head(&calls->notices);
}

static void pass_notices(CallScheduler *calls) {
    for (Notice *notice; (notice = next_notice(calls)); g_free(notice)) {
        calls->setup.notify(calls->setup.payload, notice->topic, notice->text);
        g_free(notice->text);
    }
}

static void report(CallScheduler *calls) {
    pass_notices(calls);
    if (g_get_monotonic_time() >= calls->next_tick) {
        calls->next_tick = g_get_monotonic_time() + TICK_USEC;
        calls->setup.tick(calls->setup.payload);
    }
}

bool scheduler_is_ready(CallScheduler *calls, const Future *future) {
    HOLDING(&calls->monitor);
    return future && future->ready;
}

static guint64 changes_so_far(CallScheduler *calls) {
    HOLDING(&calls->monitor);
    return calls->changes;
}

static void stop_dry_run(CallScheduler *calls) {
    for (GList *link = calls->unadmitted.head; link && !calls->stop; link = link->next)
        g_ptr_array_add(calls->first_requests, ((Future *)link->data)->request);
    scheduler_stop(calls, g_error_new_literal(ERROR_DOMAIN, ERROR_CANCELLED, "a dry run"));
}

static bool is_within_grace(CallScheduler *calls) {
    return !*calls->setup.interrupted &&
           g_get_monotonic_time() - CHECK_GRACE_USEC < budget_deadline(&calls->guard);
}

// Starts what can be started. Returns a count that changes when there is news.
static guint64 advance(CallScheduler *calls) {
    guint64 seen = changes_so_far(calls);
    if (calls->setup.is_dry)
        stop_dry_run(calls);
    if (must_cancel(calls))
        cancel_all(calls, is_within_grace(calls));
    command_futures_start(calls);
    model_calls_admit(calls);
    report(calls);
    return seen;
}

bool scheduler_pass_time(CallScheduler *calls, GError **error) {
    if (!calls->setup.is_dry)
        scheduler_yield(calls, NULL);
    return is_within_grace(calls) || scheduler_may_go_on(calls, error);
}

bool scheduler_yield(CallScheduler *calls, GError **error) {
    advance(calls);
    if (calls->is_live)
        model_calls_send(calls);
    GError *stop = scheduler_stop_reason(calls);
    if (stop)
        g_propagate_error(error, stop);
    return !stop;
}

static void send_and_sleep(CallScheduler *calls, guint64 seen) {
    if (calls->is_live)
        model_calls_send(calls);
    HOLDING(&calls->monitor);
    if (calls->changes == seen)
        monitor_wait_until(&calls->monitor,
                           calls->is_cancelled
                               ? calls->next_tick
                               : MIN(calls->next_tick, budget_deadline(&calls->guard)));
}

static Future *next_ready(CallScheduler *calls) {
    HOLDING(&calls->monitor);
    return g_queue_pop_head(&calls->newly_ready);
}

static Future *wait_for_some(CallScheduler *calls, Future *first, Future *second, bool takes_any) {
    bool awaits_command = (first && first->command) || (second && second->command);
    for (;;) {
        guint64 seen = advance(calls);
        if (scheduler_is_ready(calls, first))
            return first;
        if (scheduler_is_ready(calls, second))
            return second;
        Future *other = takes_any ? next_ready(calls) : NULL;
        if (other)
            return other;
        // While it only retraces a stored run, a miss is likely a call that run never needed.
        calls->is_live |= !awaits_command;
        send_and_sleep(calls, seen);
    }
}

Future *scheduler_wait_for_either(CallScheduler *calls, Future *first, Future *second) {
    return wait_for_some(calls, first, second, false);
}

Future *scheduler_wait_for_news(CallScheduler *calls, Future *first, Future *second) {
    return wait_for_some(calls, first, second, true);
}

void scheduler_send(CallScheduler *calls) {
    advance(calls);
    calls->is_live = true;
    model_calls_send(calls);
}

Future *scheduler_wait_for_any(CallScheduler *calls) {
    for (;;) {
        guint64 seen = changes_so_far(calls);
        scheduler_send(calls);
        Future *ready = next_ready(calls);
        if (ready)
            return ready;
        send_and_sleep(calls, seen);
    }
}

GPtrArray *scheduler_first_requests(const CallScheduler *calls) {
    return calls->first_requests;
}

static void wait_for(CallScheduler *calls, Future *future, GError **error) {
    scheduler_wait_for_either(calls, future, NULL);
    const GError *why = future->call.error ? future->call.error : future->shortfall;
    g_autoptr(GError) stop = error_is(why, ERROR_CANCELLED) ? scheduler_stop_reason(calls) : NULL;
    if (why)
        g_propagate_error(error, g_error_copy(stop ? stop : why));
}

const Reply *scheduler_wait_for_reply(CallScheduler *calls, Future *future, GError **error) {
    wait_for(calls, future, error);
    if (error_is(future->call.error, ERROR_OVERFLOW))
        calls->last_overflow = &future->call.reply->overflow;
    return future->call.reply;
}

const Overflow *scheduler_last_overflow(const CallScheduler *calls) {
    return calls->last_overflow;
}

const SubprocessResult *scheduler_wait_for_command(CallScheduler *calls, Future *future,
                                                   GError **error) {
    wait_for(calls, future, error);
    return future->result;
}

guint scheduler_samples_that_fit(CallScheduler *calls, const Request *request, guint most) {
    const PricedModel *priced = scheduler_generator(calls);
    Request asked = *request;
    asked.settings = model_options(priced->model)->settings;
    WorstCase worst = priced_model_worst(priced, &asked, reasoning_allowance(&asked, false));
    return budget_room(&calls->ledger, &worst, most);
}

bool scheduler_may_reach_cap(CallScheduler *calls, double most_calls) {
    for (Budget *budget = &calls->guard; budget; budget = budget->parent)
        if (most_calls > budget_calls_left(budget) || isfinite(budget->caps.of[CAP_TOKENS]) ||
            isfinite(budget->caps.of[CAP_USD]))
            return true;
    return false;
}

double scheduler_call_cap(const CallScheduler *calls) {
    double lowest = INFINITY;
    for (const Budget *budget = &calls->guard; budget; budget = budget->parent)
        if (budget->caps.of[CAP_CALLS] > 0)
            lowest = fmin(lowest, budget->caps.of[CAP_CALLS]);
    return lowest;
}

bool scheduler_confines(const CallScheduler *calls) {
    return !calls->runtime->lifts_sandbox;
}

const Secrets *scheduler_secrets(const CallScheduler *calls) {
    return calls->setup.secrets;
}

guint64 scheduler_seed(const CallScheduler *calls) {
    return calls->setup.seed;
}

const Request *future_request(const Future *future) {
    return future->request;
}

Spending scheduler_spending(CallScheduler *calls) {
    HOLDING(&calls->monitor);
    return calls->spending;
}

CallProgress scheduler_progress(CallScheduler *calls) {
    const TokenCounts *counts = &calls->counts;
    gint64 read = counts->read; // first, so that it never passes `to_read`
    HOLDING(&calls->monitor);
    return (CallProgress){counts->to_read, read,         counts->written, counts->first_token,
                          calls->began,    calls->ended, calls->attempts};
}

gint64 scheduler_deadline(const CallScheduler *calls) {
    return budget_deadline(&calls->guard);
}

double scheduler_seconds_left(const CallScheduler *calls) {
    return (double)(scheduler_deadline(calls) - g_get_monotonic_time()) / G_USEC_PER_SEC;
}

void scheduler_keep_time(CallScheduler *calls, double seconds) {
    calls->guard.kept = (gint64)(seconds * G_USEC_PER_SEC);
}

const GError *scheduler_store_error(const CallScheduler *calls) {
    return calls->store_error;
}

void scheduler_drain(CallScheduler *calls) {
    cancel_all(calls, false);
    monitor_enter(&calls->monitor);
    while (calls->under_way)
        monitor_wait(&calls->monitor);
    monitor_leave(&calls->monitor);
    INVARIANT(calls->guard.reservations == 0);
    pass_notices(calls);
}

void scheduler_free(CallScheduler *calls) {
    if (!calls)
        return;
    scheduler_drain(calls);
    for (guint i = 0; i < calls->futures->len; i++) {
        Future *future = calls->futures->pdata[i];
        if (future->pool_key && future->call.reply)
            reply_pool_add(calls->setup.pool, future->pool_key,
                           g_steal_pointer(&future->call.reply));
    }
    g_ptr_array_unref(calls->futures);
    g_ptr_array_unref(calls->first_requests);
    g_queue_clear(&calls->newly_ready);
    g_hash_table_unref(calls->asked);
    g_queue_clear(&calls->unadmitted);
    g_queue_clear(&calls->new_commands);
    g_queue_clear(&calls->unsent);
    g_clear_error(&calls->ledger_closed);
    g_clear_error(&calls->guard_closed);
    g_clear_error(&calls->stop);
    g_clear_error(&calls->store_error);
    g_free(calls->problem_digest);
    secrets_free(calls->setup.secrets);
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++) {
        g_free(calls->served[role]);
        g_free(calls->run_states[role]);
    }
    budget_clear(&calls->ledger);
    budget_clear(&calls->guard);
    monitor_clear(&calls->monitor);
    g_free(calls);
}
