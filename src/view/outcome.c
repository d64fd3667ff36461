#include "view/outcome.h"

#include "base/error.h"
#include "base/text.h"

const char *const status_names[] = {"solved", "unverified", "unsolved", "error", NULL};
const char *const stop_names[] = {"done", "budget", "interrupted", "error", NULL};

const GError *outcome_error(const Search *search) {
    if (search->solved || error_is(search->stop, ERROR_CANCELLED))
        return NULL;
    // A failed call costs only its thought, unless the search then came to nothing.
    bool got_nowhere = search->visited == 0;
    return search->stop ? search->stop : got_nowhere ? search->failure : NULL;
}

static const char *status_of(const Search *search, const Finding *best) {
    if (search->solved)
        return "solved";
    if (outcome_error(search))
        return "error";
    return best && best->check->outcome >= CHECK_ABSENT ? "unverified" : "unsolved";
}

static const char *stop_of(const Search *search) {
    if (outcome_error(search))
        return "error";
    return search->solved || !search->stop ? "done" : "interrupted";
}

static void warn(json_t *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void warn(json_t *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(warnings, json_text_or_null(text));
}

// What the check wrote to standard error, when no answer passed: it may be crashing.
static const char *check_errors(const Search *search) {
    const char *errors = NULL;
    for (guint i = 0; i < search->findings->len; i++) {
        const Check *check = g_array_index(search->findings, Finding, i).check;
        if (check->outcome == CHECK_PASSED)
            return NULL;
        if (!errors)
            errors = check->errors;
    }
    return errors;
}

static void add_counts(const Search *search, json_t *document) {
    guint counts[THOUGHT_STATUS_COUNT] = {0};
    const char *reasons[THOUGHT_STATUS_COUNT] = {0};
    for (guint i = 0; i < search->graph->thoughts->len; i++) {
        const Thought *thought = search->graph->thoughts->pdata[i];
        if (counts[thought->status]++ == 0)
            reasons[thought->status] = thought->reason;
    }
    json_t *statuses = json_object();
    json_t *warnings = json_array();
    for (ThoughtStatus status = 0; status < THOUGHT_STATUS_COUNT; status++) {
        json_object_set_new(statuses, thought_status_name(status), json_integer(counts[status]));
        if (counts[status] && status >= THOUGHT_TRUNCATED && !outcome_error(search))
            warn(warnings, "%u thought%s %s: %s", counts[status], text_plural(counts[status]),
                 thought_status_name(status), reasons[status]);
    }
    if (search->unscored)
        warn(warnings, "%u state%s unscored: %s", search->unscored, text_plural(search->unscored),
             search->failure ? search->failure->message : "the model gave no readable verdict");
    if (check_errors(search))
        warn(warnings, "the check wrote to standard error:\n%s", check_errors(search));
    json_object_set_new(document, "statuses", statuses);
    json_object_set_new(document, "unscored", json_integer(search->unscored));
    json_object_set_new(document, "dropped_lines", json_integer(search->dropped_lines));
    json_object_set_new(document, "warnings", warnings);
}

static json_t *path_to_json(const Thought *thought) {
    json_t *texts = json_array();
    g_autoptr(GPtrArray) path = thought ? thought_path(thought) : g_ptr_array_new();
    for (guint i = 0; i < path->len; i++)
        json_array_append_new(texts, json_string(((Thought *)path->pdata[i])->text));
    return texts;
}

static json_t *usage_to_json(const Usage *usage) {
    return json_pack("{sI sI sI sI sn sI sb}", "calls", (json_int_t)usage->calls, "cached_calls",
                     (json_int_t)0, "prompt_tokens", (json_int_t)usage->prompt_tokens,
                     "completion_tokens", (json_int_t)usage->completion_tokens, "cost_usd",
                     "reused_prompt_tokens", (json_int_t)usage->reused_tokens, "estimated",
                     usage->estimated_calls > 0);
}

json_t *outcome_to_json(const Search *search, const RunFacts *facts) {
    const Finding *best = search_best(search);
    const Thought *thought = best ? best->thought : NULL;
    const GError *error = outcome_error(search);
    g_autofree char *strategy = spec_to_text(&search->spec);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"run", json_string(facts->id)},
        {"task", json_string(search->task->name)},
        {"strategy", json_string(strategy)},
        {"model", json_text_or_null(facts->model)},
        {"status", json_string(status_of(search, best))},
        {"stop", json_string(stop_of(search))},
        {"answer", json_text_or_null(thought ? thought->answer : NULL)},
        {"feedback", json_text_or_null(best ? best->check->feedback : NULL)},
        {"error", json_text_or_null(error ? error->message : NULL)},
        {"usage", usage_to_json(&facts->usage)},
        {"thoughts", json_integer(search->graph->thoughts->len)},
        {"visited", json_integer(search->visited)},
        {"expanded", json_integer(search->expanded)},
        {"hops", json_integer(thought ? thought->hops : 0)},
        {"volume", json_integer(thought ? thought_volume(thought) : 0)},
        {"seconds", json_real((double)(gint64)(facts->seconds * 1000) / 1000)},
        {"answer_thought", thought ? json_integer(thought->id) : json_null()},
        {"path", path_to_json(thought)},
    };
    json_t *document = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(document, members[i].key, members[i].value);
    add_counts(search, document);
    return document;
}
