#include "cli/eval_progress.h"

#include "cli/terminal.h"

enum { LOG_SECONDS = 30 };

char *eval_progress_spending(const reckon_progress *progress) {
    g_autofree char *cost =
        progress->cost_usd > 0 ? g_strdup_printf(", $%.4f", progress->cost_usd) : NULL;
    return g_strdup_printf("%" G_GINT64_FORMAT " new calls, %" G_GINT64_FORMAT " tokens%s",
                           progress->calls, progress->tokens, cost ? cost : "");
}

// Runs that the store answered before the first new reply say nothing of those to come. Later ones
// do: a sweep's smaller points, for one, are free on every row.
char *eval_progress_time_left(EvalProgressView *view, const reckon_progress *progress) {
    if (!progress->afresh) {
        view->resumed = progress->done;
        return g_strdup("-:--");
    }
    return status_clock(progress->seconds / (double)(progress->done - view->resumed) *
                        (double)(progress->total - progress->done));
}

static void show(EvalProgressView *view, const reckon_progress *progress) {
    g_autofree char *left = eval_progress_time_left(view, progress);
    if (terminal_is_live() ? g_get_monotonic_time() < view->setup_until
                           : progress->seconds < view->last_logged + LOG_SECONDS)
        return;
    view->last_logged = progress->seconds;
    g_autofree char *bar = status_bar(progress->done, progress->total);
    g_autofree char *spending = eval_progress_spending(progress);
    g_autofree char *line =
        g_strdup_printf("%s %" G_GINT64_FORMAT "/%" G_GINT64_FORMAT ", %s left, %s", bar,
                        progress->done, progress->total, left, spending);
    if (terminal_is_live())
        terminal_status(line, NULL);
    else
        print_error(0, "%s", line);
}

void eval_progress_watch(const reckon_event *event, void *payload) {
    EvalProgressView *view = payload;
    if (event->kind == RECKON_EVENT_SETUP)
        view->setup_until = g_get_monotonic_time() + G_USEC_PER_SEC / 2;
    if (event->kind == RECKON_EVENT_EVAL)
        show(view, reckon_eval_progress(view->eval));
    else
        report_event(event, &view->progress);
}
