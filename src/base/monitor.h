// A mutex with its condition. POSIX rather than GLib, whose locks ThreadSanitizer cannot see.
#pragma once

#include <glib.h>
#include <pthread.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} Monitor;

void monitor_init(Monitor *monitor);
void monitor_clear(Monitor *monitor);
Monitor *monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);
void monitor_notify(Monitor *monitor);
void monitor_wait(Monitor *monitor);

// `deadline` is on the clock of g_get_monotonic_time.
void monitor_wait_until(Monitor *monitor, gint64 deadline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Monitor, monitor_leave)

// Holds `monitor` to the end of the enclosing block.
#define HOLDING(monitor) G_GNUC_UNUSED g_autoptr(Monitor) held = monitor_enter(monitor)
