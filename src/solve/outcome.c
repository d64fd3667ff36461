#include "solve/outcome.h"

#include "base/error.h"
#include "base/text.h"
#include "search/answers.h"

#include <math.h>

const char *const status_names[] = {"solved", "unverified", "unsolved", "error", NULL};
const char *const stop_names[] = {"done", "budget", "interrupted", "error", NULL};

const GError *outcome_error(const Search *search) {
    if (search->solved || error_is(search->stop, ERROR_CANCELLED) ||
        error_is(search->stop, ERROR_BUDGET))
        return NULL;
    // A failed call costs only its thought, unless the search then came to nothing.
    bool got_nowhere = search->visited == 0;
    return search->stop ? search->stop : got_nowhere ? search->failure : NULL;
}

static const char *status_of(const Search *search, const Check *check) {
    if (search->solved)
        return "solved";
    if (outcome_error(search))
        return "error";
    return check && check->outcome >= CHECK_ABSENT && !search->is_incomplete ? "unverified"
                                                                             : "unsolved";
}

static const char *stop_of(const Search *search) {
    if (outcome_error(search))
        return "error";
    if (search->solved || !search->stop)
        return "done";
    return error_is(search->stop, ERROR_BUDGET) ? "budget" : "interrupted";
}

// What the check wrote to standard error, when no answer passed: it may be crashing.
static const char *check_errors(const Search *search) {
    const char *errors = NULL;
    for (guint i = 0; i < search->answers->len; i++) {
        const Check *check = answer_check(search, search->answers->pdata[i]);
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
    json_t *warnings = json_copy(search->warnings);
    for (ThoughtStatus status = 0; status < THOUGHT_STATUS_COUNT; status++) {
        json_object_set_new(statuses, thought_status_name(status), json_integer(counts[status]));
        if (counts[status] && status >= THOUGHT_TRUNCATED && !outcome_error(search))
            json_append_printf(warnings, "%u thought%s %s: %s", counts[status],
                               text_plural(counts[status]), thought_status_name(status),
                               reasons[status]);
    }
    if (!search->solved && error_is(search->stop, ERROR_BUDGET))
        json_append_printf(warnings, "%s", search->stop->message);
    if (search->unscored)
        json_append_printf(
            warnings, "%u state%s unscored: %s", search->unscored, text_plural(search->unscored),
            search->failure ? search->failure->message : "the model gave no readable verdict");
    if (check_errors(search))
        json_append_printf(warnings, "the check" WROTE_ERRORS "%s", check_errors(search));
    json_object_set_new(document, "statuses", statuses);
    json_object_set_new(document, "unscored", json_integer(search->unscored));
    json_object_set_new(document, "dropped_lines", json_integer(search->dropped_lines));
    json_object_set_new(document, "warnings", warnings);
}

static json_t *path_to_json(const Thought *thought) {
    json_t *texts = json_array();
    g_autoptr(GPtrArray) path = thought_path(thought);
    for (guint i = 0; i < path->len; i++)
        json_array_append_new(texts, json_string(((Thought *)path->pdata[i])->text));
    return texts;
}

// Without an answer, the best so far is the deepest state still in the running.
static const Thought *furthest_state(const Graph *graph) {
    const Thought *furthest = graph_root(graph);
    for (guint i = 1; i < graph->thoughts->len; i++) {
        const Thought *thought = graph->thoughts->pdata[i];
        if (thought->status == THOUGHT_KEPT &&
            (thought->hops > furthest->hops ||
             (thought->hops == furthest->hops && thought_compare(thought, furthest) < 0)))
            furthest = thought;
    }
    return furthest;
}

static double known_cost(const Usage *usage, const RunFacts *facts) {
    return facts->has_prices || usage->cost > 0 ? usage->cost : NAN;
}

Usage spending_total(const RunFacts *facts) {
    Usage all = facts->spending.reused;
    usage_add(&all, &facts->spending.sent);
    all.cost = known_cost(&all, facts);
    return all;
}

json_t *spending_to_json(const RunFacts *facts) {
    const Usage *sent = &facts->spending.sent;
    Usage all = spending_total(facts);
    return json_pack(
        "{sI sI sI sI sI so sI sb sI so}", "calls", (json_int_t)sent->calls, "cached_calls",
        (json_int_t)facts->spending.reused.calls, "prompt_tokens", (json_int_t)all.prompt_tokens,
        "completion_tokens", (json_int_t)all.completion_tokens, "reasoning_tokens",
        (json_int_t)all.reasoning_tokens, "cost_usd", json_number_or_null(all.cost),
        "reused_prompt_tokens", (json_int_t)all.reused_tokens, "estimated", all.estimated_calls > 0,
        "new_tokens", (json_int_t)sent->prompt_tokens + sent->completion_tokens, "new_cost_usd",
        json_number_or_null(known_cost(sent, facts)));
}

json_t *question_to_json(const Search *search, const RunFacts *facts) {
    enum { INPUT_CHARACTERS = 200 }; // the graph's first thought has all of it
    g_autofree char *strategy = spec_to_text(&search->spec);
    g_autofree char *input = text_excerpt(search->problem->text, INPUT_CHARACTERS);
    return json_pack("{ss ss ss ss so so sI}", "run", facts->id, "task", search->task->name,
                     "input", input, "strategy", strategy, "model", json_text_or_null(facts->model),
                     "judge_model", json_text_or_null(facts->judge), "seed",
                     (json_int_t)facts->seed);
}

json_t *outcome_to_json(const Search *search, const RunFacts *facts) {
    const Thought *thought = answer_best(search);
    const Check *check = answer_check(search, thought);
    const GError *error = outcome_error(search);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"status", json_string(status_of(search, check))},
        {"stop", json_string(stop_of(search))},
        {"answer", json_text_or_null(thought ? thought->answer : NULL)},
        {"feedback", json_text_or_null(check ? check->feedback : NULL)},
        {"error", json_text_or_null(error ? error->message : NULL)},
        {"usage", spending_to_json(facts)},
        {"thoughts", json_integer(search->graph->thoughts->len)},
        {"visited", json_integer(search->visited)},
        {"expanded", json_integer(search->expanded)},
        {"hops", json_integer(thought ? thought->hops : 0)},
        {"volume", json_integer(thought ? thought_volume(thought) : 0)},
        {"seconds", json_real((double)(gint64)(facts->seconds * 1000) / 1000)},
        {"answer_thought", thought ? json_integer(thought->id) : json_null()},
        {"path", path_to_json(thought ? thought : furthest_state(search->graph))},
        {"notes", json_copy(search->notes)},
    };
    json_t *document = question_to_json(search, facts);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(document, members[i].key, members[i].value);
    add_counts(search, document);
    json_object_update(document, search->details);
    return document;
}
