#include "cli/status_line.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

char *status_bar(gint64 done, gint64 total) {
    enum { WIDTH = 20 };
    char bar[WIDTH + 1] = {0};
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i * total < done * WIDTH ? '#' : '-';
    return g_strdup_printf("[%s]", bar);
}

char *status_clock(double seconds) {
    long whole = lround(seconds);
    return whole < 3600
               ? g_strdup_printf("%ld:%02ld", whole / 60, whole % 60)
               : g_strdup_printf("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}

char *status_of_setup(const reckon_event *event) {
    enum { MEGABYTE = 1000000 };
    if (event->total <= 0)
        return g_strdup(event->text);
    g_autofree char *bar = status_bar(event->done, event->total);
    return g_strdup_printf("%s %" PRId64 " of %" PRId64 " MB, %s", bar, event->done / MEGABYTE,
                           event->total / MEGABYTE, event->text);
}

// Over the last few seconds.
static double writing_rate(StatusLine *line, double seconds, gint64 written) {
    const double gap = 0.5;
    guint newest = (line->samples + RATE_SAMPLES - 1) % RATE_SAMPLES;
    if (!written)
        return 0;
    if (!line->samples || seconds >= line->seconds[newest] + gap) {
        line->seconds[line->samples % RATE_SAMPLES] = seconds;
        line->written[line->samples++ % RATE_SAMPLES] = written;
    }
    guint oldest = line->samples < RATE_SAMPLES ? 0 : line->samples % RATE_SAMPLES;
    double span = seconds - line->seconds[oldest];
    return span >= gap ? (double)(written - line->written[oldest]) / span : 0;
}

// A batch is read as a whole, so the time left counts down by the remembered speed.
static char *describe_reading(const StatusLine *line, double seconds, const RunActivity *activity) {
    gint64 total = activity->to_read - line->read_before;
    gint64 done = activity->read - line->read_before;
    double by_clock = (double)total / activity->read_rate - (seconds - line->reading_since);
    double by_tokens = (double)(total - done) / activity->read_rate;
    g_autofree char *bar = status_bar(done, total);
    g_autofree char *left = status_clock(fmax(fmin(by_clock, by_tokens), by_tokens / 2));
    return g_strdup_printf("%s reading %" PRId64 " of %" PRId64 " tokens, %s left", bar, done,
                           total, left);
}

// At the pace of the calls so far. A search often ends before its last call.
static double most_seconds_left(const reckon_event *event, const RunActivity *activity) {
    double calls = (double)event->usage->calls;
    double left = activity->most_calls - calls - (double)event->usage->cached_calls;
    return fmin(calls > 0 && left > 0 ? activity->busy_seconds / calls * left : INFINITY,
                activity->seconds_to_deadline);
}

char *status_of_search(StatusLine *line, const reckon_event *event, const RunActivity *activity) {
    enum { FEWEST_FOR_BAR = 32 }; // tokens
    double rate = writing_rate(line, event->seconds, activity->written);
    if (activity->read == activity->to_read) {
        line->read_before = activity->read;
        line->reading_since = event->seconds;
    } else if (activity->to_read - activity->read >= FEWEST_FOR_BAR && rate <= 0) {
        return describe_reading(line, event->seconds, activity);
    }
    GString *text = g_string_new(NULL);
    if (!isnan(event->best_score))
        g_string_append_printf(text, "best %.6g, ", event->best_score);
    if (activity->tried)
        g_string_append_printf(text, "%u tried, %u passed", activity->tried, activity->passed);
    else
        g_string_append_printf(text, "%" PRId64 " thought%s", event->thoughts,
                               text_plural(event->thoughts));
    gint64 calls = event->usage->calls + event->usage->cached_calls;
    if (calls)
        g_string_append_printf(text, ", %" PRId64 " call%s", calls, text_plural(calls));
    if (rate > 0)
        g_string_append_printf(text, ", %" PRId64 " tokens at %.0f a second", activity->written,
                               rate);
    else if (activity->is_waiting)
        g_string_append(text, ", waiting for the model");
    if (event->usage->cost_usd > 0)
        g_string_append_printf(text, ", $%.4f", event->usage->cost_usd);
    double seconds = most_seconds_left(event, activity);
    g_autofree char *left = isfinite(seconds) ? status_clock(fmax(seconds, 0)) : NULL;
    if (left)
        g_string_append_printf(text, ", up to %s left", left);
    return g_string_free(text, FALSE);
}
