#include "solve/outcome.h"

#include "base/error.h"
#include "base/text.h"
#include "rules/node.h"
#include "search/answers.h"

#include <math.h>
#include <string.h>

const char *const status_names[] = {"solved", "unverified", "unsolved", "error", NULL};
const char *const stop_names[] = {"done", "budget", "interrupted", "error", NULL};

static double known_cost(double cost, const RunFacts *facts) {
    return facts->has_prices || cost > 0 ? cost : NAN;
}

reckon_usage usage_so_far(const RunFacts *facts) {
    const Usage *sent = &facts->spending.sent;
    Usage all = facts->spending.reused;
    usage_add(&all, sent);
    return (reckon_usage){sent->calls,
                          facts->spending.reused.calls,
                          all.prompt_tokens,
                          all.completion_tokens,
                          known_cost(all.cost, facts),
                          all.estimated_calls > 0,
                          known_cost(sent->cost, facts)};
}

// Why the search counts as failed, or NULL.
static const GError *search_error(const Search *search) {
    if (search_is_solved(search) || error_is(search->stop, ERROR_CANCELLED) ||
        error_is_budget(search->stop))
        return NULL;
    // A failed call costs only its thought, unless the search then came to nothing.
    bool got_nowhere = search->counts.visited == 0;
    return search->stop ? search->stop : got_nowhere ? search->failure : NULL;
}

static void set_verdict(reckon_result *result, const Search *search, const Thought *answer) {
    const GError *stop = search_is_solved(search) ? NULL : search->stop;
    result->status = answer_status(search, answer);
    if (search_error(search) ||
        (result->status == RECKON_UNVERIFIED && search->report.is_incomplete))
        result->status = RECKON_UNSOLVED;
    result->stop = stop ? RECKON_STOP_INTERRUPTED : RECKON_STOP_DONE;
    if (!stop || !error_is_budget(stop))
        return;
    result->stop = RECKON_STOP_BUDGET;
    result->limit_message = stop->message;
    result->limit = error_is(stop, ERROR_SHARED_BUDGET) ? RECKON_LIMIT_ENGINE
                    : error_is(stop, ERROR_DEADLINE)    ? RECKON_LIMIT_TIME
                                                        : RECKON_LIMIT_PROBLEM;
}

// The first check that wrote to standard error, when no answer passed: it may be crashing.
static const Check *suspect_check(const Search *search) {
    const Check *suspect = NULL;
    for (guint i = 0; i < search->answers.candidates->len; i++) {
        const Check *check = answer_check(search, search->answers.candidates->pdata[i]);
        if (check->outcome == CHECK_PASSED)
            return NULL;
        if (!suspect && check->errors && !check->command->any_exit_fails)
            suspect = check;
    }
    return suspect;
}

static void count_and_warn(Outcome *outcome) {
    const Search *search = outcome->search;
    guint *counts = outcome->statuses;
    const char *reasons[THOUGHT_STATUS_COUNT] = {0};
    for (guint i = 0; i < search->graph->thoughts->len; i++) {
        const Thought *thought = search->graph->thoughts->pdata[i];
        if (counts[thought->status]++ == 0)
            reasons[thought->status] = thought->reason;
    }
    for (ThoughtStatus status = THOUGHT_TRUNCATED; status < THOUGHT_STATUS_COUNT; status++)
        if (counts[status] && !outcome->error)
            g_ptr_array_add(outcome->warnings,
                            g_strdup_printf("%u thought%s %s: %s", counts[status],
                                            text_plural(counts[status]),
                                            thought_status_name(status), reasons[status]));
    if (outcome->result.limit_message)
        g_ptr_array_add(outcome->warnings, g_strdup(outcome->result.limit_message));
    if (search->counts.unscored)
        g_ptr_array_add(outcome->warnings,
                        g_strdup_printf("%u state%s unscored: %s", search->counts.unscored,
                                        text_plural(search->counts.unscored),
                                        search->failure ? search->failure->message
                                                        : "the model gave no readable verdict"));
    if (suspect_check(search))
        g_ptr_array_add(outcome->warnings,
                        check_errors_warning(suspect_check(search), search->task));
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

// A long part of the input is no step of the working, and would bury the rest.
static GPtrArray *texts_on_path(const Thought *thought) {
    enum { LONGEST_PART = 500 }; // in bytes
    g_autoptr(GPtrArray) thoughts = thought_path(thought);
    GPtrArray *path = g_ptr_array_new();
    for (guint i = 0; i < thoughts->len; i++) {
        const Thought *step = thoughts->pdata[i];
        if (step->kind != KIND_PART || strlen(step->text) <= LONGEST_PART)
            g_ptr_array_add(path, step->text);
    }
    return path;
}

static GPtrArray *copy_texts(const json_t *list) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(texts, g_strdup(json_string_value(json_array_get(list, i))));
    return texts;
}

Outcome *outcome_new(const Search *search, const RunFacts *facts) {
    const Thought *answer = answer_best(search);
    const Check *check = answer_check(search, answer);
    Outcome *outcome = g_new(Outcome, 1);
    *outcome = (Outcome){.usage = usage_so_far(facts),
                         .facts = *facts,
                         .search = search,
                         .answer = answer,
                         .check = check,
                         .path = texts_on_path(answer ? answer : furthest_state(search->graph)),
                         .warnings = copy_texts(search->report.warnings),
                         .notes = copy_texts(search->report.notes),
                         .kind_fields = json_object(),
                         .strategy = spec_to_text(&search->spec)};
    outcome->result =
        (reckon_result){.id = facts->id,
                        .task = search->task->name,
                        .strategy = outcome->strategy,
                        .model = facts->models[ROLE_GENERATOR],
                        .answer = reported_answer(answer),
                        .feedback = check ? check->feedback : NULL,
                        .usage = &outcome->usage,
                        .thoughts = search->graph->thoughts->len,
                        .visited = search->counts.visited,
                        .expanded = search->counts.expanded,
                        .hops = answer ? answer->hops : 0,
                        .volume = answer ? thought_volume(answer) : 0,
                        .seconds = floor(facts->seconds * 1000) / 1000,
                        .score = check ? check->score : NAN,
                        .key = check ? check->key : NULL,
                        .tests_run = check ? evidence_tests_run(&check->evidence) : -1,
                        .working = search_working(search),
                        .confidence = search->report.confidence};
    set_verdict(&outcome->result, search, answer);
    outcome_fail(outcome, search_error(search) ? g_error_copy(search_error(search)) : NULL);
    count_and_warn(outcome);
    if (search->report.voters)
        g_ptr_array_add(
            outcome->notes,
            g_strdup_printf("%u of %u samples agree", search->report.votes, search->report.voters));
    if (!isnan(search->report.confidence))
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("confidence %.3f", search->report.confidence));
    outcome->kind_notes = outcome->notes->len;
    if (search->task->kind->add_result_fields)
        search->task->kind->add_result_fields(search, outcome->kind_fields, outcome->notes);
    if (search->task->kind->final_message)
        outcome->message = search->task->kind->final_message(search);
    return outcome;
}

void outcome_fail(Outcome *outcome, GError *error) {
    if (!error || outcome->error) {
        g_clear_error(&error);
        return;
    }
    outcome->error = error;
    g_clear_pointer(&outcome->document, json_decref);
    if (outcome->result.status != RECKON_SOLVED) {
        outcome->result.status = RECKON_ERROR;
        outcome->result.stop = RECKON_STOP_ERROR;
    }
}

void outcome_rename(Outcome *outcome, char *id) {
    outcome->result.id = outcome->facts.id = outcome->id = id;
    g_clear_pointer(&outcome->document, json_decref);
}

static const char *const *lend(GPtrArray *texts) {
    g_ptr_array_add(texts, NULL);
    return (const char *const *)texts->pdata;
}

void outcome_seal(Outcome *outcome) {
    outcome->result.path = lend(outcome->path);
    outcome->result.warnings = lend(outcome->warnings);
    outcome->result.notes = lend(outcome->notes);
}

void outcome_free(Outcome *outcome) {
    if (!outcome)
        return;
    g_ptr_array_unref(outcome->path);
    g_ptr_array_unref(outcome->warnings);
    g_ptr_array_unref(outcome->notes);
    g_clear_error(&outcome->error);
    json_decref(outcome->kind_fields);
    chat_message_free(outcome->message);
    json_decref(outcome->document);
    g_free(outcome->grades);
    g_free(outcome->strategy);
    g_free(outcome->id);
    g_free(outcome);
}
