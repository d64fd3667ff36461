#include "server/meters.h"

#include "view/outcome.h"

#include <math.h>

enum { STATUS_CODES = 600, OUTCOMES = RECKON_ERROR + 1, MOST_STRATEGIES = 64 };

static const double buckets[] = {0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, INFINITY};

struct Meters {
    Monitor monitor;
    double replies[STATUS_CODES];
    double runs[MOST_STRATEGIES][OUTCOMES];
    double within[G_N_ELEMENTS(buckets)], seconds;
    double calls, cached_calls, prompt_tokens, completion_tokens, dollars;
};

Meters *meters_new(void) {
    Meters *meters = g_new0(Meters, 1);
    monitor_init(&meters->monitor);
    return meters;
}

void meters_free(Meters *meters) {
    monitor_clear(&meters->monitor);
    g_free(meters);
}

void meters_count_reply(Meters *meters, guint status) {
    HOLDING(&meters->monitor);
    meters->replies[status]++;
}

void meters_count_run(Meters *meters, const reckon_run *run) {
    const reckon_result *result = reckon_run_result(run);
    if (!result)
        return;
    HOLDING(&meters->monitor);
    meters->runs[run->spec.strategy - strategy_at(0)][result->status]++;
    for (size_t i = 0; i < G_N_ELEMENTS(buckets); i++)
        meters->within[i] += result->seconds <= buckets[i];
    meters->seconds += result->seconds;
    meters->calls += (double)result->usage->calls;
    meters->cached_calls += (double)result->usage->cached_calls;
    meters->prompt_tokens += (double)result->usage->prompt_tokens;
    meters->completion_tokens += (double)result->usage->completion_tokens;
    meters->dollars += json_number_value(
        json_object_get(json_object_get(run->result->document, "usage"), "new_cost_usd"));
}

static void describe(GString *text, const char *name, const char *type, const char *help) {
    g_string_append_printf(text, "# HELP reckon_%s %s\n# TYPE reckon_%s %s\n", name, help, name,
                           type);
}

static void append_single(GString *text, const char *name, const char *help, double value) {
    describe(text, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    g_string_append_printf(text, "reckon_%s %.15g\n", name, value);
}

static void append_runs(GString *text, const Meters *meters) {
    describe(text, "runs_total", "counter", "Searches ended.");
    for (size_t i = 0; strategy_at(i); i++)
        for (int status = 0; status < OUTCOMES; status++)
            if (meters->runs[i][status])
                g_string_append_printf(
                    text, "reckon_runs_total{strategy=\"%s\",status=\"%s\"} %.0f\n",
                    strategy_at(i)->name, status_names[status], meters->runs[i][status]);
    describe(text, "run_seconds", "histogram", "How long searches took.");
    size_t last = G_N_ELEMENTS(buckets) - 1;
    for (size_t i = 0; i < last; i++)
        g_string_append_printf(text, "reckon_run_seconds_bucket{le=\"%g\"} %.0f\n", buckets[i],
                               meters->within[i]);
    g_string_append_printf(
        text,
        "reckon_run_seconds_bucket{le=\"+Inf\"} %.0f\nreckon_run_seconds_count %.0f\nreckon_run_seconds_sum %.3f\n",
        meters->within[last], meters->within[last], meters->seconds);
}

char *meters_text(Meters *meters, Gate *gate) {
    GString *text = g_string_new(NULL);
    monitor_enter(&gate->monitor);
    append_single(text, "running", "Searches under way.", gate->running);
    append_single(text, "queued", "Requests waiting their turn.", gate->waiting.length);
    monitor_leave(&gate->monitor);
    HOLDING(&meters->monitor);
    describe(text, "requests_total", "counter", "HTTP requests answered.");
    for (int status = 0; status < STATUS_CODES; status++)
        if (meters->replies[status])
            g_string_append_printf(text, "reckon_requests_total{code=\"%d\"} %.0f\n", status,
                                   meters->replies[status]);
    append_runs(text, meters);
    append_single(text, "model_calls_total", "Requests sent to models.", meters->calls);
    append_single(text, "cached_calls_total", "Requests that the store answered.",
                  meters->cached_calls);
    append_single(text, "prompt_tokens_total", "Tokens read, stored replies included.",
                  meters->prompt_tokens);
    append_single(text, "completion_tokens_total", "Tokens written, stored replies included.",
                  meters->completion_tokens);
    append_single(text, "cost_usd_total", "New spend, where prices are known.", meters->dollars);
    return g_string_free(text, FALSE);
}
