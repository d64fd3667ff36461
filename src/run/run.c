#include "base/error.h"
#include "model/reasoning.h"
#include "run/future.h"

enum { TICK_USEC = 50000 };

void shared_init(Shared *shared, const Amounts *command_caps, const Shared *host) {
    *shared = (Shared){.store = host ? host->store : NULL,
                       .budget = host ? host->budget : g_new(Budget, 1),
                       .is_guest = host != NULL,
                       .flights = g_hash_table_new(g_str_hash, g_str_equal)};
    monitor_init(&shared->monitor);
    if (!host)
        budget_init(shared->budget, "--budget", command_caps, NULL);
}

void shared_clear(Shared *shared) {
    workers_free(shared->workers);
    if (shared->sources[AS_JUDGE] != shared->sources[AS_GENERATOR])
        source_free(shared->sources[AS_JUDGE]);
    source_free(shared->sources[AS_GENERATOR]);
    if (!shared->is_guest) {
        store_close(shared->store);
        budget_clear(shared->budget);
        g_free(shared->budget);
    }
    g_hash_table_unref(shared->flights);
    monitor_clear(&shared->monitor);
}

Usage shared_sent(Shared *shared) {
    HOLDING(&shared->monitor);
    return shared->sent;
}

static void future_free(Future *future) {
    request_free(future->request);
    reply_free(future->call.reply);
    g_clear_error(&future->call.error);
    g_clear_error(&future->shortfall);
    command_free(future->command);
    command_result_free(future->result);
    g_free(future->key);
    g_free(future->digest);
    g_free(future->accounted);
    g_free(future);
}

void run_stop(Run *run, GError *why) {
    HOLDING(&run->monitor);
    if (error_is(why, ERROR_STORE) && !run->store_error)
        run->store_error = g_error_copy(why);
    if (run->stop)
        g_error_free(why);
    else
        run->stop = why;
}

GError *run_stop_reason(Run *run) {
    HOLDING(&run->monitor);
    return run->stop ? g_error_copy(run->stop) : NULL;
}

// Ctrl-C and a deadline end what is under way. After any other stop, what is paid for finishes.
static bool must_cancel(Run *run) {
    GError *why = NULL;
    if (*run->setup.interrupted)
        fail(&why, ERROR_CANCELLED, "interrupted");
    else if (budget_has_time(&run->guard, &why))
        return false;
    run_stop(run, why);
    return true;
}

static bool advance_setup(void *payload, const char *what, gint64 done, gint64 total) {
    Run *run = payload;
    run->setup.observer.advance(run->setup.observer.payload, what, done, total);
    return !must_cancel(run);
}

static void pass_notice(void *payload, const char *text) {
    const Observer *observer = &((Run *)payload)->setup.observer;
    observer->notice(observer->payload, text);
}

Run *run_new(Shared *shared, const RunSetup *setup) {
    Run *run = g_new0(Run, 1);
    run->shared = shared;
    run->setup = *setup;
    run->observer = (Observer){advance_setup, pass_notice, run};
    run->journal = (Journal){shared->store, setup->id};
    budget_init(&run->ledger, "--problem-budget", &setup->caps, NULL);
    budget_init(&run->guard, "--problem-budget", &setup->caps,
                setup->only_grades ? NULL : shared->budget);
    run->first_requests = g_ptr_array_new();
    run->futures = g_ptr_array_new_with_free_func((GDestroyNotify)future_free);
    run->asked = g_hash_table_new(g_str_hash, g_str_equal);
    run->keys_read = g_ptr_array_new();
    monitor_init(&run->monitor);
    return run;
}

static Future *add_future(Run *run, GQueue *queue) {
    Future *future = g_new0(Future, 1);
    future->run = run;
    g_ptr_array_add(run->futures, future);
    g_queue_push_tail(queue, future);
    return future;
}

Future *run_ask(Run *run, Duty duty, Request *request, const char *draw) {
    request->settings = model_options(run->shared->sources[duty]->model)->settings;
    g_autofree char *context =
        g_strdup_printf("%" G_GUINT64_FORMAT " %d %s", run->setup.seed, duty, draw);
    char *digest = request_digest(request, context);
    Future *future = g_hash_table_lookup(run->asked, digest);
    if (future) {
        request_free(request);
        g_free(digest);
        return future;
    }
    enum { SEED_DIGITS = 7 }; // 28 bits, which every service takes
    g_autofree char *seed = g_strndup(digest, SEED_DIGITS);
    request->seed = (guint32)g_ascii_strtoull(seed, NULL, 16);
    future = add_future(run, &run->unadmitted);
    future->request = request;
    future->digest = digest;
    future->source = run->shared->sources[duty];
    g_hash_table_insert(run->asked, digest, future);
    return future;
}

Future *run_command(Run *run, Command *command) {
    Future *future = add_future(run, &run->new_commands);
    future->command = command;
    return future;
}

void future_set_under_way(Future *future) {
    HOLDING(&future->run->monitor);
    future->run->under_way++;
}

void future_complete(Future *future, bool was_under_way) {
    Run *run = future->run;
    HOLDING(&run->monitor);
    future->ready = true;
    g_queue_push_tail(&run->newly_ready, future);
    run->under_way -= was_under_way;
    run->changes++;
    monitor_notify(&run->monitor);
}

static void cancel_all(Run *run) {
    if (run->is_cancelled)
        return;
    run->is_cancelled = true;
    for (guint i = 0; i < run->futures->len; i++)
        ((Future *)run->futures->pdata[i])->call.cancelled = true;
    calls_cancel(run);
}

static char *next_notice(Run *run) {
    HOLDING(&run->monitor);
    return g_queue_pop_head(&run->notices);
}

static void report(Run *run) {
    for (char *text; (text = next_notice(run)); g_free(text))
        pass_notice(run, text);
    if (g_get_monotonic_time() >= run->next_tick) {
        run->next_tick = g_get_monotonic_time() + TICK_USEC;
        run->setup.tick(run->setup.observer.payload);
    }
}

bool run_is_ready(Run *run, const Future *future) {
    HOLDING(&run->monitor);
    return future && future->ready;
}

static guint64 changes_so_far(Run *run) {
    HOLDING(&run->monitor);
    return run->changes;
}

static void stop_dry_run(Run *run) {
    for (GList *link = run->unadmitted.head; link && !run->stop; link = link->next)
        g_ptr_array_add(run->first_requests, ((Future *)link->data)->request);
    run_stop(run, g_error_new_literal(ERROR_DOMAIN, ERROR_CANCELLED, "a dry run"));
}

// Starts what can be started. Returns a count that changes when there is news.
static guint64 advance(Run *run) {
    guint64 seen = changes_so_far(run);
    if (run->setup.is_dry)
        stop_dry_run(run);
    if (must_cancel(run))
        cancel_all(run);
    commands_start(run);
    calls_admit(run);
    report(run);
    return seen;
}

static void send_and_sleep(Run *run, guint64 seen) {
    if (run->is_live)
        calls_send(run);
    HOLDING(&run->monitor);
    if (run->changes == seen)
        monitor_wait_until(&run->monitor, run->is_cancelled
                                              ? run->next_tick
                                              : MIN(run->next_tick, budget_deadline(&run->guard)));
}

static Future *next_ready(Run *run) {
    HOLDING(&run->monitor);
    return g_queue_pop_head(&run->newly_ready);
}

static Future *wait_for_some(Run *run, Future *first, Future *second, bool takes_any) {
    bool awaits_command = (first && first->command) || (second && second->command);
    for (;;) {
        guint64 seen = advance(run);
        if (run_is_ready(run, first))
            return first;
        if (run_is_ready(run, second))
            return second;
        Future *other = takes_any ? next_ready(run) : NULL;
        if (other)
            return other;
        // While it only retraces a stored run, a miss is likely a call that run never needed.
        run->is_live |= !awaits_command;
        send_and_sleep(run, seen);
    }
}

Future *run_wait_for_either(Run *run, Future *first, Future *second) {
    return wait_for_some(run, first, second, false);
}

Future *run_wait_for_news(Run *run, Future *first, Future *second) {
    return wait_for_some(run, first, second, true);
}

void run_send(Run *run) {
    advance(run);
    run->is_live = true;
    calls_send(run);
}

Future *run_wait_for_any(Run *run) {
    for (;;) {
        guint64 seen = changes_so_far(run);
        run_send(run);
        Future *ready = next_ready(run);
        if (ready)
            return ready;
        send_and_sleep(run, seen);
    }
}

GPtrArray *run_first_requests(const Run *run) {
    return run->first_requests;
}

static char *score_key(const Run *run, const char *question) {
    g_autofree char *text =
        g_strdup_printf("person %" G_GUINT64_FORMAT " %s", run->setup.seed, question);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

double run_recall_score(Run *run, const char *question) {
    g_autofree char *key = score_key(run, question);
    return journal_load_score(&run->journal, key);
}

void run_remember_score(Run *run, const char *question, double score) {
    g_autofree char *key = score_key(run, question);
    GError *fault = NULL;
    if (!journal_save_score(&run->journal, key, score, &fault))
        run_stop(run, fault);
}

static void wait_for(Run *run, Future *future, GError **error) {
    run_wait_for_either(run, future, NULL);
    const GError *why = future->call.error ? future->call.error : future->shortfall;
    g_autoptr(GError) stop = error_is(why, ERROR_CANCELLED) ? run_stop_reason(run) : NULL;
    if (why)
        g_propagate_error(error, g_error_copy(stop ? stop : why));
}

const Reply *run_wait_for_reply(Run *run, Future *future, GError **error) {
    wait_for(run, future, error);
    return future->call.reply;
}

const CommandResult *run_wait_for_command(Run *run, Future *future, GError **error) {
    wait_for(run, future, error);
    return future->result;
}

guint run_samples_that_fit(Run *run, const Request *request, guint most) {
    const Source *source = run->shared->sources[AS_GENERATOR];
    Request asked = *request;
    asked.settings = model_options(source->model)->settings;
    Worst worst = source_worst(source, &asked, reasoning_allowance(&asked, false));
    return budget_room(&run->ledger, &worst, most);
}

const Amounts *run_caps(const Run *run) {
    return &run->setup.caps;
}

guint64 run_seed(const Run *run) {
    return run->setup.seed;
}

const Request *future_request(const Future *future) {
    return future->request;
}

Spending run_spending(Run *run) {
    HOLDING(&run->monitor);
    return run->spending;
}

GPtrArray *run_keys_read(const Run *run) {
    return run->keys_read;
}

const GError *run_store_error(const Run *run) {
    return run->store_error;
}

void run_settle(Run *run) {
    cancel_all(run);
    monitor_enter(&run->monitor);
    while (run->under_way)
        monitor_wait(&run->monitor);
    monitor_leave(&run->monitor);
    for (char *text; (text = next_notice(run)); g_free(text))
        pass_notice(run, text);
}

void run_free(Run *run) {
    if (!run)
        return;
    run_settle(run);
    g_ptr_array_unref(run->futures);
    g_ptr_array_unref(run->keys_read);
    g_ptr_array_unref(run->first_requests);
    g_queue_clear(&run->newly_ready);
    g_hash_table_unref(run->asked);
    g_queue_clear(&run->unadmitted);
    g_queue_clear(&run->new_commands);
    g_queue_clear(&run->unsent);
    g_clear_error(&run->ledger_closed);
    g_clear_error(&run->guard_closed);
    g_clear_error(&run->stop);
    g_clear_error(&run->store_error);
    g_free(run->problem_digest);
    budget_clear(&run->ledger);
    budget_clear(&run->guard);
    monitor_clear(&run->monitor);
    g_free(run);
}
