#include "calls/future.h"

#include "base/error.h"

ModelRole scheduler_role_for(const CallScheduler *calls, ModelRole job) {
    if (job == ROLE_JUDGE && runtime_has(calls->runtime, ROLE_JUDGE))
        return ROLE_JUDGE;
    return calls->is_escalated ? ROLE_ESCALATION : ROLE_GENERATOR;
}

PricedModel *scheduler_generator(const CallScheduler *calls) {
    return calls->runtime->models[scheduler_role_for(calls, ROLE_GENERATOR)];
}

void scheduler_stop(CallScheduler *calls, GError *why) {
    HOLDING(&calls->monitor);
    if (error_is(why, ERROR_STORE) && !calls->store_error)
        calls->store_error = g_error_copy(why);
    if (calls->stop)
        g_error_free(why);
    else
        calls->stop = why;
}

GError *scheduler_stop_reason(CallScheduler *calls) {
    HOLDING(&calls->monitor);
    return calls->stop ? g_error_copy(calls->stop) : NULL;
}

Future *future_new(CallScheduler *calls, GQueue *queue) {
    Future *future = g_new0(Future, 1);
    future->calls = calls;
    future->number = calls->futures->len + 1;
    g_ptr_array_add(calls->futures, future);
    if (queue)
        g_queue_push_tail(queue, future);
    return future;
}

void future_set_under_way(Future *future) {
    HOLDING(&future->calls->monitor);
    future->calls->under_way++;
}

void future_complete(Future *future, bool was_under_way) {
    CallScheduler *calls = future->calls;
    HOLDING(&calls->monitor);
    future->ready = true;
    g_queue_push_tail(&calls->newly_ready, future);
    calls->under_way -= was_under_way;
    calls->changes++;
    monitor_notify(&calls->monitor);
}

void future_save_value(Future *future) {
    Journal *journal = &future->calls->journal;
    g_autoptr(json_t) stored = journal_load_value(journal, future->key, NULL);
    GError *failure = NULL;
    future->is_read = json_equal(stored, future->value);
    if (!future->is_read && !journal_save_value(journal, future->key, future->value, &failure))
        scheduler_stop(future->calls, failure);
}

void scheduler_notify(CallScheduler *calls, NoticeTopic topic, const char *text) {
    HOLDING(&calls->monitor);
    g_queue_push_tail(&calls->notices, g_memdup2(&(Notice){topic, g_strdup(text)}, sizeof(Notice)));
    calls->changes++;
    monitor_notify(&calls->monitor);
}

static bool put_back(Future *future, GError **error) {
    Journal *journal = &future->calls->journal;
    if (future->value)
        return journal_save_value(journal, future->key, future->value, error);
    Reply *reply = future->call.reply;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < reply->count; i++)
        if (reply->samples[i].finish != FINISH_MISSING)
            g_array_append_val(positions, i);
    return !positions->len || journal_save_samples(journal, future->key, future->request, reply,
                                                   positions, &reply->usage, error);
}

// A run is marked as a user of the entries that it read only when it ends, which saves a write for
// each. Until then `runs delete` may take them, so it puts those back from its futures.
bool scheduler_claim_entries(CallScheduler *calls, GPtrArray *keys) {
    Store *store = calls->runtime->store;
    for (guint i = 0; store && i < calls->futures->len; i++) {
        Future *future = calls->futures->pdata[i];
        GError *failure = NULL;
        if (!future->is_read)
            continue;
        g_ptr_array_add(keys, g_strdup(future->key));
        if (!calls->store_error && !store_has(store, future->key) && !put_back(future, &failure))
            scheduler_stop(calls, failure);
    }
    return calls->journal.has_written;
}
