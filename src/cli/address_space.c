#include "cli/address_space.h"

#include "cli/commands.h"

#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static void give_up(const char *domain, GLogLevelFlags level, const char *message, void *unused) {
    fprintf(stderr,
            "reckon: %s. The address space is limited: raise `ulimit -v`, or lower --parallel\n",
            message);
    _exit(EXIT_BROKEN);
}

// Left alone, each thread reserves 8 MB for its stack and 64 MB for an arena.
void address_space_respect_limit(void) {
    enum { STACK_BYTES = 1 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, give_up, NULL);
    g_log_set_handler(NULL, G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, give_up, NULL);
}
