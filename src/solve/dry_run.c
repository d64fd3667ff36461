// What can be shown without a call: a run's plan, and a task's prompts and the errors in its rules.
#include "solve/handles.h"

#include "base/text.h"
#include "search/generate.h"

#include <math.h>

enum { MOST_SHOWN = 3 };

static json_t *request_to_json(const Request *request) {
    json_t *messages = json_array();
    for (guint i = 0; i < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        json_array_append_new(messages, json_pack("{ssss}", "role", role_name(message->role),
                                                  "content", message->text));
    }
    return json_pack("{so si si sf}", "messages", messages, "n", request->samples, "max_tokens",
                     request->max_tokens, "temperature", request->temperature);
}

static char *report_as_json(const CostEstimate *estimate, const char *strategy,
                            const GPtrArray *requests, double cap, double seconds) {
    json_t *first = json_array();
    for (guint i = 0; i < requests->len; i++)
        json_array_append_new(first, request_to_json(requests->pdata[i]));
    g_autofree char *plan = text_trimmed(estimate->text->str);
    g_autoptr(json_t) report = json_pack(
        "{ss ss ss so so so so}", "task", estimate->spec->task->name, "strategy", strategy, "plan",
        plan, "most_calls", json_count_or_null(MIN(estimate->most.calls, cap)), "most_samples",
        json_count_or_null(estimate->most.samples), "seconds", json_count_or_null(ceil(seconds)),
        "first_requests", first);
    g_autofree char *text = json_to_text(report, JSON_RESULT_PRECISION);
    return g_strconcat(text, "\n", NULL);
}

static void append_messages(GString *text, const Request *request) {
    for (guint i = 0; i < request->messages->len; i++) {
        g_string_append_printf(text, "  %s:\n", role_name(request_message(request, i)->role));
        text_append_indented(text, request_message(request, i)->text, "    ");
    }
}

static void append_most(GString *text, Effort most, double cap) {
    if (isinf(MIN(most.calls, cap)))
        g_string_append(text, "most calls: too many to count, and no cap is set\n");
    else if (most.calls > cap)
        g_string_append_printf(text, "most calls: %.0f, which is the cap for a problem\n", cap);
    else
        g_string_append_printf(text, "most calls: %.0f, for %.0f sample%s\n", most.calls,
                               most.samples, text_plural((gint64)most.samples));
}

static void append_time(GString *text, const Model *model, double seconds, const char *when) {
    enum { MINUTE = 60 };
    if (!isfinite(seconds) || seconds <= 0)
        return;
    ModelSpeed speed = model_speed_recall(model);
    bool in_minutes = seconds >= 2 * MINUTE;
    gint64 amount = (gint64)ceil(in_minutes ? seconds / MINUTE : seconds);
    g_string_append_printf(
        text,
        "time: about %" G_GINT64_FORMAT
        " %s%s%s, at %.0f tokens a second read and %.0f written%s\n",
        amount, in_minutes ? "minute" : "second", text_plural(amount), when, speed.read_rate,
        speed.write_rate,
        speed.is_measured ? "" : ". Those are guesses, until `reckon doctor` measures them");
}

char *dry_run_report(const CostEstimate *estimate, const Model *model, const GPtrArray *requests,
                     double cap, bool as_json) {
    double calls = MIN(estimate->most.calls, cap);
    double samples = calls < estimate->most.calls ? calls : estimate->most.samples;
    PartsReading reading = estimate->reading;
    bool is_in_parts = reading.calls > 0 && reading.calls <= cap;
    double seconds = is_in_parts
                         ? model_speed_reading_seconds(model, reading.tokens,
                                                       MAX(estimate->parts, 1), reading.calls)
                         : model_speed_seconds(model, requests, calls, samples);
    g_autofree char *strategy = spec_to_text(&estimate->planned);
    if (as_json)
        return report_as_json(estimate, strategy, requests, cap, seconds);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "task: %s\nstrategy: %s\nplan:\n", estimate->spec->task->name, strategy);
    text_append_indented(text, estimate->text->str, "    ");
    append_most(text, estimate->most, cap);
    append_time(text, model, seconds,
                is_in_parts ? " if it reads every part"
                : calls > 1 ? " if it makes them all"
                            : "");
    for (guint i = 0; i < MIN(requests->len, MOST_SHOWN); i++) {
        const Request *request = requests->pdata[i];
        g_string_append_printf(text, "\nfirst call %u of %u: %u sample%s of up to %u tokens\n",
                               i + 1, requests->len, request->samples,
                               text_plural(request->samples), request->max_tokens);
        append_messages(text, request);
    }
    return g_string_free(text, FALSE);
}

// Those that most searches use, and any that the task has changed.
static bool is_of_interest(const Task *task, PromptId id) {
    return id == PROMPT_REASON || id == PROMPT_PROPOSE || id == PROMPT_VALUE ||
           !g_str_has_prefix(task->prompts.all[id].text->file, "tasks/base/");
}

static Request *first_request(Search *search, PromptId id) {
    const Thought *root = graph_root(search->graph);
    if (id == PROMPT_PROPOSE || id == PROMPT_SAMPLE)
        return generate_request(search, root, id);
    Bindings bindings = {.state = state_text(root),
                         .k = "[k]",
                         .choices = "[choices]",
                         .ratings = "[ratings]",
                         .thoughts = "[thoughts]",
                         .uncut = "[uncut]",
                         .draft = "[draft]",
                         .feedback = "[feedback]",
                         .score = "[score]"};
    return search_request(search, search->problem, id, &bindings, 1);
}

static void append_prompts(GString *report, Search *search) {
    const Task *task = search->task;
    for (PromptId id = 0; task->prompts.names[id]; id++) {
        if (!is_of_interest(task, id))
            continue;
        g_autoptr(Request) request = first_request(search, id);
        g_string_append_printf(report, "prompt %s:\n", task->prompts.names[id]);
        append_messages(report, request);
        g_string_append_c(report, '\n');
    }
}

char *task_lint_report(Search *search, guint *errors, GError **error) {
    const TaskKind *kind = search->task->kind;
    g_autofree char *findings = NULL;
    search_begin(search);
    if (!search->stop && kind->lint && !(findings = kind->lint(search, errors, error)))
        return NULL;
    g_autoptr(GString) report = g_string_new(NULL);
    if (!search->stop)
        append_prompts(report, search);
    if (search->stop) {
        g_propagate_error(error, g_steal_pointer(&search->stop));
        return NULL;
    }
    return g_strconcat(report->str,
                       findings ? findings : "the task has no rules of its own to try\n", NULL);
}
