#include "store/checkpointer.h"

#include "base/monitor.h"

#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { PERIOD_USEC = 250000 };

struct Checkpointer {
    char *path;
    pthread_t thread;
    atomic_bool has_news;
    Monitor monitor;
    bool is_closing;
};

// Returns whether to go on.
static bool rest(Checkpointer *checkpointer) {
    HOLDING(&checkpointer->monitor);
    if (!checkpointer->is_closing)
        monitor_wait_until(&checkpointer->monitor, g_get_monotonic_time() + PERIOD_USEC);
    return !checkpointer->is_closing;
}

// A failure is left for the writers to meet and report.
static void *work(void *payload) {
    Checkpointer *checkpointer = payload;
    sqlite3 *connection = NULL;
    while (rest(checkpointer)) {
        if (!atomic_exchange(&checkpointer->has_news, false))
            continue;
        if (!connection)
            sqlite3_open_v2(checkpointer->path, &connection, SQLITE_OPEN_READWRITE, NULL);
        sqlite3_exec(connection, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL, NULL);
    }
    sqlite3_close(connection);
    return NULL;
}

Checkpointer *checkpointer_new(const char *path) {
    Checkpointer *checkpointer = g_new0(Checkpointer, 1);
    checkpointer->path = g_strdup(path);
    monitor_init(&checkpointer->monitor);
    checkpointer->thread = thread_start(work, checkpointer);
    return checkpointer;
}

void checkpointer_note_write(Checkpointer *checkpointer) {
    checkpointer->has_news = true;
}

void checkpointer_free(Checkpointer *checkpointer) {
    if (!checkpointer)
        return;
    monitor_enter(&checkpointer->monitor);
    checkpointer->is_closing = true;
    monitor_notify(&checkpointer->monitor);
    monitor_leave(&checkpointer->monitor);
    pthread_join(checkpointer->thread, NULL);
    monitor_clear(&checkpointer->monitor);
    g_free(checkpointer->path);
    g_free(checkpointer);
}
