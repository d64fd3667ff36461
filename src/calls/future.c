#include "calls/future.h"

#include "base/error.h"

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
