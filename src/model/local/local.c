// The in-process back end: one thread that keeps every waiting call in one stream of batches.
#include "base/error.h"
#include "base/monitor.h"
#include "model/local/job.h"

typedef struct {
    Backend backend;
    Weights *weights;
    PrefixCache *cache;
    guint concurrency;
    GPtrArray *jobs; // oldest first; the thread's own
    pthread_t thread;

    Monitor monitor; // guards the rest
    GQueue waiting;  // Call
    bool look_for_cancelled, closing;
} Local;

static void put_back(Local *local, Call *call) {
    HOLDING(&local->monitor);
    g_queue_push_head(&local->waiting, call);
}

// Takes a cancelled call, or else the next one if there is room. Sleeps while there is no work.
static Call *next_call(Local *local) {
    HOLDING(&local->monitor);
    while (!local->jobs->len && !local->waiting.length && !local->closing)
        monitor_wait(&local->monitor);
    for (GList *link = local->waiting.head; link && local->look_for_cancelled; link = link->next) {
        Call *call = link->data;
        if (call->cancelled) {
            g_queue_delete_link(&local->waiting, link);
            return call;
        }
    }
    local->look_for_cancelled = false;
    return local->jobs->len < local->concurrency ? g_queue_pop_head(&local->waiting) : NULL;
}

// Returns false when the call has to wait for its budget.
static bool start(Local *local, Call *call) {
    guint samples = reply_missing(call->reply);
    if (call->cancelled)
        fail(&call->error, ERROR_CANCELLED, "cancelled");
    Admission admission = call->error ? ADMIT_NEVER : call->reserve(call, &samples);
    if (admission == ADMIT_NOW)
        g_ptr_array_add(local->jobs, job_new(call, samples, local->weights));
    else if (admission == ADMIT_NEVER)
        call->finished(call);
    else
        put_back(local, call);
    return admission != ADMIT_LATER;
}

static void finish_jobs(Local *local) {
    for (guint i = 0; i < local->jobs->len;) {
        Job *job = local->jobs->pdata[i];
        Call *call = job->call;
        if (job->sequences->len && call->cancelled && !call->error)
            fail(&call->error, ERROR_CANCELLED, "cancelled");
        if (job->sequences->len && !call->error) {
            i++;
            continue;
        }
        job_settle(g_ptr_array_steal_index(local->jobs, i), local->cache);
        if (!call->error && reply_missing(call->reply))
            put_back(local, call); // the budget allowed only some of its samples
        else
            call->finished(call);
    }
}

// When running sequences fill the cache, the youngest gives way and is evaluated again later.
static void preempt_youngest(Local *local) {
    for (guint i = local->jobs->len; i-- > 0;) {
        const Job *job = local->jobs->pdata[i];
        for (guint j = job->sequences->len; j-- > 0;) {
            Cursor *cursor = &((Sequence *)job->sequences->pdata[j])->cursor;
            if (cursor->slot >= 0) {
                prefix_cache_release(local->cache, cursor, 0);
                return;
            }
        }
    }
}

static void run_batch(Local *local) {
    for (guint i = 0; i < local->jobs->len; i++)
        job_place(local->jobs->pdata[i], local->cache);
    if (prefix_cache_batch_is_empty(local->cache)) {
        preempt_youngest(local);
        return;
    }
    Decoded decoded = prefix_cache_decode(local->cache);
    for (guint i = 0; i < local->jobs->len; i++) {
        Job *job = local->jobs->pdata[i];
        if (decoded == DECODED)
            job_advance(job, local->weights, local->cache);
        else if (decoded == DECODE_FAILED)
            fail(&job->call->error, ERROR_MODEL, "libllama could not evaluate a batch");
    }
}

static void *serve(void *payload) {
    Local *local = payload;
    for (;;) {
        Call *call = next_call(local);
        if (!call && !local->jobs->len)
            return NULL;
        bool started = call && start(local, call);
        if (!started && local->jobs->len)
            run_batch(local);
        else if (!started)
            g_usleep(ADMIT_AGAIN_USEC);
        finish_jobs(local);
    }
}

// Lets libllama leave a slow forward pass that nobody is waiting for.
static bool batch_is_unwanted(void *payload) {
    const Local *local = payload;
    for (guint i = 0; i < local->jobs->len; i++)
        if (!((Job *)local->jobs->pdata[i])->call->cancelled)
            return false;
    return true;
}

static void local_submit(Backend *backend, Call *const *calls, guint count) {
    Local *local = (Local *)backend;
    HOLDING(&local->monitor);
    for (guint i = 0; i < count; i++)
        g_queue_push_tail(&local->waiting, calls[i]);
    monitor_notify(&local->monitor);
}

static void local_wake(Backend *backend) {
    Local *local = (Local *)backend;
    HOLDING(&local->monitor);
    local->look_for_cancelled = true;
}

static void local_close(Backend *backend) {
    Local *local = (Local *)backend;
    monitor_enter(&local->monitor);
    local->closing = true;
    monitor_notify(&local->monitor);
    monitor_leave(&local->monitor);
    pthread_join(local->thread, NULL);
    g_ptr_array_unref(local->jobs);
    prefix_cache_free(local->cache);
    weights_free(local->weights);
    monitor_clear(&local->monitor);
    g_free(local);
}

__attribute__((visibility("default"))) OpenLocalBackend reckon_open_local_backend;

Backend *reckon_open_local_backend(const char *path, const BackendOptions *options,
                                   const Observer *observer, GError **error) {
    Weights *weights = weights_load(path, options, observer, error);
    if (!weights)
        return NULL;
    Local *local = g_new0(Local, 1);
    local->backend = (Backend){local_submit, local_wake, local_close};
    local->weights = weights;
    local->cache = prefix_cache_new(weights);
    local->concurrency = options->concurrency;
    local->jobs = g_ptr_array_new();
    monitor_init(&local->monitor);
    llama_set_abort_callback(weights->context, batch_is_unwanted, local);
    pthread_create(&local->thread, NULL, serve, local);
    return &local->backend;
}
