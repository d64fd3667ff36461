// How much of the machine this process may use. GLib counts all of its processors.
#pragma once

#include <glib.h>
#include <sched.h>

// The processors that its affinity mask and its cgroups' CPU quotas leave it.
guint processor_count(void);

// How many threads pay for a model's arithmetic: one for each fast core among those.
guint compute_thread_count(void);

// The bytes that it could still take without swapping or passing a cgroup's limit.
double available_memory(void);

// The same two, by the proc/ and sys/ folders under `root`.
guint compute_threads_under(const char *root, const cpu_set_t *allowed);
double available_memory_under(const char *root);
