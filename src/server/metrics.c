#include "server/metrics.h"

#include <string.h>

#include <math.h>

enum { STATUS_CODES = 600, OUTCOMES = RECKON_ERROR + 1, MOST_STRATEGIES = 64 };

static const double buckets[] = {0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, INFINITY};

struct Metrics {
    Monitor monitor;
    double replies[STATUS_CODES];
    double runs[MOST_STRATEGIES][OUTCOMES];
    double within[G_N_ELEMENTS(buckets)], seconds;
    double calls, cached_calls, prompt_tokens, completion_tokens, dollars;
};

Metrics *metrics_new(void) {
    Metrics *metrics = g_new0(Metrics, 1);
    monitor_init(&metrics->monitor);
    return metrics;
}

void metrics_free(Metrics *metrics) {
    monitor_clear(&metrics->monitor);
    g_free(metrics);
}

void metrics_count_reply(Metrics *metrics, guint status) {
    HOLDING(&metrics->monitor);
    metrics->replies[status]++;
}

void metrics_count_run(Metrics *metrics, const reckon_run *run) {
    const reckon_result *result = reckon_run_result(run);
    if (!result)
        return;
    HOLDING(&metrics->monitor);
    g_autofree char *strategy = g_strndup(result->strategy, strcspn(result->strategy, ":"));
    for (size_t i = 0; reckon_strategy_at(i); i++)
        metrics->runs[i][result->status] += strcmp(reckon_strategy_at(i), strategy) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(buckets); i++)
        metrics->within[i] += result->seconds <= buckets[i];
    metrics->seconds += result->seconds;
    metrics->calls += (double)result->usage->calls;
    metrics->cached_calls += (double)result->usage->cached_calls;
    metrics->prompt_tokens += (double)result->usage->prompt_tokens;
    metrics->completion_tokens += (double)result->usage->completion_tokens;
    metrics->dollars += isnan(result->usage->new_cost_usd) ? 0 : result->usage->new_cost_usd;
}

static void describe(GString *text, const char *name, const char *type, const char *help) {
    g_string_append_printf(text, "# HELP reckon_%s %s\n# TYPE reckon_%s %s\n", name, help, name,
                           type);
}

static void append_single(GString *text, const char *name, const char *help, double value) {
    describe(text, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    g_string_append_printf(text, "reckon_%s %.15g\n", name, value);
}

static void append_runs(GString *text, const Metrics *metrics) {
    describe(text, "runs_total", "counter", "Searches ended.");
    for (size_t i = 0; reckon_strategy_at(i); i++)
        for (int status = 0; status < OUTCOMES; status++)
            if (metrics->runs[i][status])
                g_string_append_printf(
                    text, "reckon_runs_total{strategy=\"%s\",status=\"%s\"} %.0f\n",
                    reckon_strategy_at(i), reckon_status_name(status), metrics->runs[i][status]);
    describe(text, "run_seconds", "histogram", "How long searches took.");
    size_t last = G_N_ELEMENTS(buckets) - 1;
    for (size_t i = 0; i < last; i++)
        g_string_append_printf(text, "reckon_run_seconds_bucket{le=\"%g\"} %.0f\n", buckets[i],
                               metrics->within[i]);
    g_string_append_printf(
        text,
        "reckon_run_seconds_bucket{le=\"+Inf\"} %.0f\nreckon_run_seconds_count %.0f\nreckon_run_seconds_sum %.3f\n",
        metrics->within[last], metrics->within[last], metrics->seconds);
}

char *metrics_text(Metrics *metrics, AdmissionQueue *queue) {
    GString *text = g_string_new(NULL);
    monitor_enter(&queue->monitor);
    append_single(text, "running", "Searches under way.", queue->running);
    append_single(text, "queued", "Requests waiting their turn.", queue->waiting.length);
    monitor_leave(&queue->monitor);
    HOLDING(&metrics->monitor);
    describe(text, "requests_total", "counter", "HTTP requests answered.");
    for (int status = 0; status < STATUS_CODES; status++)
        if (metrics->replies[status])
            g_string_append_printf(text, "reckon_requests_total{code=\"%d\"} %.0f\n", status,
                                   metrics->replies[status]);
    append_runs(text, metrics);
    append_single(text, "model_calls_total", "Requests sent to models.", metrics->calls);
    append_single(text, "cached_calls_total", "Requests that the store answered.",
                  metrics->cached_calls);
    append_single(text, "prompt_tokens_total", "Tokens read, stored replies included.",
                  metrics->prompt_tokens);
    append_single(text, "completion_tokens_total", "Tokens written, stored replies included.",
                  metrics->completion_tokens);
    append_single(text, "cost_usd_total", "New spend, where prices are known.", metrics->dollars);
    return g_string_free(text, FALSE);
}
