// A bounded pool of threads for blocking work. Threads start only when needed.
// Not GThreadPool, whose hand-overs ThreadSanitizer cannot see.
#pragma once

#include <glib.h>

typedef struct Workers Workers;

Workers *workers_new(guint most_threads);

// Work starts in the order given.
void workers_push(Workers *workers, void (*work)(void *payload), void *payload);

// Waits for all work.
void workers_free(Workers *workers);
