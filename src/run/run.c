#include "run/run.h"

#include "base/error.h"
#include "base/monitor.h"

enum { TICK_USEC = 50000 };

struct Future {
    Run *run;
    bool ready;
    Call call; // its `error` and `cancelled` serve commands too
    Request *request;
    Command *command;
    CommandResult *result;
};

struct Run {
    RunSetup setup;
    Backend *backend;
    GPtrArray *futures;
    guint started; // futures before this one have been handed on
    gint64 next_tick;

    Monitor monitor; // guards the rest, and each future's `ready`
    guint under_way;
    GError *stop; // why nothing more can be done
    Usage usage;
    GQueue notices;
};

static void future_free(Future *future) {
    request_free(future->request);
    reply_free(future->call.reply);
    g_clear_error(&future->call.error);
    command_free(future->command);
    command_result_free(future->result);
    g_free(future);
}

Run *run_new(const RunSetup *setup) {
    Run *run = g_new0(Run, 1);
    run->setup = *setup;
    run->futures = g_ptr_array_new_with_free_func((GDestroyNotify)future_free);
    monitor_init(&run->monitor);
    return run;
}

static Future *add_future(Run *run) {
    Future *future = g_new0(Future, 1);
    future->run = run;
    g_ptr_array_add(run->futures, future);
    return future;
}

static void complete(Future *future) {
    Run *run = future->run;
    const GError *error = future->call.error;
    HOLDING(&run->monitor);
    if (future->call.reply)
        usage_add(&run->usage, &future->call.reply->usage);
    if (!run->stop && error_is(error, ERROR_MODEL))
        run->stop = g_error_copy(error);
    future->ready = true;
    run->under_way--;
    monitor_notify(&run->monitor);
}

static void call_finished(Call *call) {
    complete(call->owner);
}

static void call_notice(Call *call, const char *text) {
    Run *run = ((Future *)call->owner)->run;
    HOLDING(&run->monitor);
    g_queue_push_tail(&run->notices, g_strdup(text));
}

static void execute_command(void *payload) {
    Future *future = payload;
    if (future->call.cancelled)
        fail(&future->call.error, ERROR_CANCELLED, "cancelled");
    else
        future->result = command_run(future->command, &future->call.cancelled, &future->call.error);
    complete(future);
}

Future *run_ask(Run *run, Request *request, const char *draw) {
    g_autofree char *context = g_strdup_printf("%" G_GUINT64_FORMAT " %s", run->setup.seed, draw);
    g_autofree char *digest = request_digest(request, context);
    digest[7] = '\0'; // 28 bits, which every service takes as a seed
    request->seed = (guint32)g_ascii_strtoull(digest, NULL, 16);

    Future *future = add_future(run);
    future->request = request;
    future->call = (Call){.request = request,
                          .reply = reply_new(request->samples),
                          .notice = call_notice,
                          .finished = call_finished,
                          .owner = future};
    return future;
}

Future *run_command(Run *run, Command *command) {
    Future *future = add_future(run);
    future->command = command;
    return future;
}

static void stop(Run *run, GError *why) {
    HOLDING(&run->monitor);
    if (run->stop)
        g_error_free(why);
    else
        run->stop = why;
}

static bool has_stopped(Run *run) {
    HOLDING(&run->monitor);
    return run->stop != NULL;
}

static void start_new_work(Run *run) {
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    for (; run->started < run->futures->len; run->started++) {
        Future *future = run->futures->pdata[run->started];
        GError *error = NULL;
        if (future->request && !run->backend && !has_stopped(run) &&
            !(run->backend = model_open(run->setup.model, run->setup.observer, &error)))
            stop(run, error);
        HOLDING(&run->monitor);
        if (run->stop) {
            future->call.error = g_error_copy(run->stop);
            future->ready = true;
            continue;
        }
        run->under_way++;
        if (future->request)
            g_ptr_array_add(calls, &future->call);
        else
            workers_push(run->setup.workers, execute_command, future);
    }
    if (calls->len)
        run->backend->submit(run->backend, (Call **)calls->pdata, calls->len);
}

static void cancel_all(Run *run) {
    for (guint i = 0; i < run->futures->len; i++)
        ((Future *)run->futures->pdata[i])->call.cancelled = true;
    if (run->backend)
        run->backend->wake(run->backend);
}

static char *next_notice(Run *run) {
    HOLDING(&run->monitor);
    return g_queue_pop_head(&run->notices);
}

static void report(Run *run) {
    const Observer *observer = run->setup.observer;
    for (char *text; (text = next_notice(run)); g_free(text))
        observer->notice(observer->payload, text);
    if (g_get_monotonic_time() >= run->next_tick) {
        run->next_tick = g_get_monotonic_time() + TICK_USEC;
        run->setup.tick(observer->payload);
    }
}

bool run_is_ready(Run *run, const Future *future) {
    HOLDING(&run->monitor);
    return future->ready;
}

Future *run_wait_for_either(Run *run, Future *first, Future *second) {
    for (;;) {
        if (*run->setup.interrupted && !has_stopped(run))
            stop(run, g_error_new_literal(ERROR_DOMAIN, ERROR_CANCELLED, "interrupted"));
        start_new_work(run);
        if (has_stopped(run))
            run_settle(run);
        report(run);
        HOLDING(&run->monitor);
        if (first && first->ready)
            return first;
        if (second && second->ready)
            return second;
        monitor_wait_until(&run->monitor, run->next_tick);
    }
}

static void wait_for(Run *run, Future *future, GError **error) {
    run_wait_for_either(run, future, NULL);
    HOLDING(&run->monitor);
    const GError *why = future->call.error;
    if (why)
        g_propagate_error(
            error, g_error_copy(run->stop && error_is(why, ERROR_CANCELLED) ? run->stop : why));
}

const Reply *run_wait_for_reply(Run *run, Future *future, GError **error) {
    wait_for(run, future, error);
    return future->call.reply;
}

const CommandResult *run_wait_for_command(Run *run, Future *future, GError **error) {
    wait_for(run, future, error);
    return future->result;
}

const Request *future_request(const Future *future) {
    return future->request;
}

Usage run_usage(Run *run) {
    HOLDING(&run->monitor);
    return run->usage;
}

static bool is_busy(Run *run) {
    HOLDING(&run->monitor);
    return run->under_way > 0;
}

void run_settle(Run *run) {
    if (!is_busy(run))
        return;
    cancel_all(run);
    HOLDING(&run->monitor);
    while (run->under_way)
        monitor_wait(&run->monitor);
}

void run_free(Run *run) {
    if (!run)
        return;
    run_settle(run);
    g_ptr_array_unref(run->futures);
    g_queue_clear_full(&run->notices, g_free);
    g_clear_error(&run->stop);
    monitor_clear(&run->monitor);
    g_free(run);
}
