// A mutex with its condition. POSIX rather than GLib, whose locks ThreadSanitizer cannot see.
#pragma once

#include <glib.h>
#include <pthread.h>

// The order of the locks. A thread may take one only if it comes after all that it holds, which
// checked builds test.
typedef enum {
    LOCK_EVAL,      // an evaluation's tally, held while its observer is told
    LOCK_RUNTIME,   // the requests in flight, held while a leader hands its reply on
    LOCK_SCHEDULER, // one run's futures, held while an attempt reserves
    LOCK_COMMANDS,  // the queue of checks, held while a thread is found
    LOCK_LEAF,      // any other, such as a budget, the store or a back end: none is taken under it
} LockRank;

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    LockRank rank;
} Monitor;

void monitor_init(Monitor *monitor); // as a leaf
void monitor_init_ranked(Monitor *monitor, LockRank rank);
void monitor_clear(Monitor *monitor);
Monitor *monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);
void monitor_notify(Monitor *monitor);
void monitor_wait(Monitor *monitor);

// `deadline` is on the clock of g_get_monotonic_time.
void monitor_wait_until(Monitor *monitor, gint64 deadline);

// Failing to is fatal, as running out of memory is.
pthread_t thread_start(void *(*body)(void *payload), void *payload);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Monitor, monitor_leave)

// Holds `monitor` to the end of the enclosing block.
#define HOLDING(monitor) G_GNUC_UNUSED g_autoptr(Monitor) held = monitor_enter(monitor)
