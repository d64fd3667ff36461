#include "cli/headway.h"

#include "cli/terminal.h"

enum { BAR = 20, LOG_SECONDS = 30 };

char *headway_spending(const Headway *headway) {
    const Usage *spent = &headway->spent;
    g_autofree char *cost = spent->cost > 0 ? g_strdup_printf(", $%.4f", spent->cost) : NULL;
    return g_strdup_printf("%" G_GINT64_FORMAT " new calls, %" G_GINT64_FORMAT " tokens%s",
                           spent->calls, spent->prompt_tokens + spent->completion_tokens,
                           cost ? cost : "");
}

// Trials that the store answered say nothing of those to come.
static char *time_left(const Headway *headway) {
    if (!headway->afresh)
        return g_strdup("-:--");
    long left = (long)(headway->seconds / headway->afresh * (headway->total - headway->done));
    return left < 3600 ? g_strdup_printf("%ld:%02ld", left / 60, left % 60)
                       : g_strdup_printf("%ld:%02ld:%02ld", left / 3600, left / 60 % 60, left % 60);
}

void headway_show(const Headway *headway, void *payload) {
    HeadwayView *view = payload;
    if (terminal_is_live() ? g_get_monotonic_time() < view->setup_until
                           : headway->seconds < view->last_logged + LOG_SECONDS)
        return;
    view->last_logged = headway->seconds;
    char bar[BAR + 1] = {0};
    for (guint i = 0; i < BAR; i++)
        bar[i] = (guint64)i * headway->total < (guint64)headway->done * BAR ? '#' : '-';
    g_autofree char *left = time_left(headway);
    g_autofree char *spending = headway_spending(headway);
    g_autofree char *line = g_strdup_printf("[%s] %u/%u, %s left, %s", bar, headway->done,
                                            headway->total, left, spending);
    if (terminal_is_live())
        terminal_status(line);
    else
        complain(0, "%s", line);
}

void headway_pass_event(const reckon_event *event, void *payload) {
    HeadwayView *view = payload;
    if (event->kind == RECKON_EVENT_SETUP)
        view->setup_until = g_get_monotonic_time() + G_USEC_PER_SEC / 2;
    report_event(event, &view->progress);
}
