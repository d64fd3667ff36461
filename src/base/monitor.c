#include "base/monitor.h"

#include "base/invariant.h"

static _Thread_local unsigned ranks_held; // a bit each, in checked builds

void monitor_init(Monitor *monitor) {
    monitor_init_ranked(monitor, LOCK_LEAF);
}

void monitor_init_ranked(Monitor *monitor, LockRank rank) {
    monitor->rank = rank;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->mutex, NULL);
}

void monitor_clear(Monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

Monitor *monitor_enter(Monitor *monitor) {
    INVARIANT(ranks_held >> monitor->rank == 0);
    if (CHECKED)
        ranks_held |= 1U << monitor->rank;
    pthread_mutex_lock(&monitor->mutex);
    return monitor;
}

void monitor_leave(Monitor *monitor) {
    if (CHECKED)
        ranks_held &= ~(1U << monitor->rank);
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_notify(Monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}

void monitor_wait(Monitor *monitor) {
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

void monitor_wait_until(Monitor *monitor, gint64 deadline) {
    struct timespec until = {deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000};
    pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &until);
}

pthread_t thread_start(void *(*body)(void *payload), void *payload) {
    pthread_t thread;
    int code = pthread_create(&thread, NULL, body, payload);
    if (code)
        g_error("cannot start a thread: %s", g_strerror(code));
    return thread;
}
