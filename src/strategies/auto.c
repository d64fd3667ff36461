// Auto: picks a strategy for the input. It is a wrapper around the task's default strategy, and it
// is what runs when the user names none.
//
// An input that does not fit the model's context is read in parts by a graph, which the wording of
// the question picks. Where the context is known, the input is measured before any call. Elsewhere
// only the model can tell, so the input is first sent whole, and the graph takes over if the model
// refuses it as too long. A graph also looks up a fact, or adds up a total, in a text that fits but
// that the model would take minutes to read. Any other input goes to route.c. Where files fail
// their check, it picks `line-search`.
#include "base/error.h"
#include "base/text.h"
#include "read/findings/question.h"
#include "search/answers.h"
#include "search/run_strategy.h"
#include "strategies/route.h"
#include "strategies/route_summary.h"
#include "strategies/strategies.h"

#include <string.h>

enum {
    SHORTEST_BYTES = 512, // below which it is not the input that is too long
    SHORT_SENTENCE_BYTES = 10,
    LONGEST_QUESTION = 1000,   // in bytes
    LONGEST_READ_WHOLE = 4000, // in tokens, by a model that reads slowly
};

static bool may_split(const Problem *problem, const Spec *spec, const Sampling *sampling) {
    const Task *task = problem->task;
    bool is_written_whole = task->answer.reader.type == ANSWER_CODE ||
                            task->answer.reader.type == ANSWER_DOCUMENT ||
                            task->answer.reader.type == ANSWER_RAW;
    return spec->strategy != &got_strategy && !task->rules->name && !task->kind->check &&
           (!is_written_whole || route_summarises_long_text(problem)) &&
           !task->answer.reader.choices && !sampling->context &&
           strlen(problem->text) >= SHORTEST_BYTES;
}

// Some services cut a long prompt in silence, so it must be measured. An in-process model refuses
// such a prompt at no cost, so there only an input that is plainly too long is measured.
static bool is_measured_first(const Problem *problem, const Spec *spec) {
    return spec->context &&
           (!spec->can.generator.count_tokens ||
            tokens_estimate(problem->text, strlen(problem->text)) / 2 > spec->context);
}

typedef struct {
    const char *text;
    guint reply_tokens;
} RoomNeeded;

static RoomNeeded room_needed(const Problem *problem, const Sampling *sampling) {
    return (RoomNeeded){problem->text, sampling->max_tokens ? sampling->max_tokens
                                                            : problem->task->replies.max_tokens};
}

// Anything is taken to fit a context that is unknown.
static bool has_room(const Capacity *capacity, RoomNeeded needed) {
    guint tokens = tokens_count(&capacity->tokenizer, needed.text, strlen(needed.text));
    guint reply = MIN(needed.reply_tokens, capacity->context / 4);
    return !capacity->context || capacity->framing + tokens + reply <= capacity->context;
}

static json_t *measure_room(const Capacity *capacity, const void *needed) {
    return json_pack("{sb}", "fits", has_room(capacity, *(const RoomNeeded *)needed));
}

// The measurement is journalled, so that a replay makes the same choice with no model.
static bool fits(Search *search) {
    RoomNeeded needed = room_needed(search->problem, &search->sampling);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, needed.text, -1);
    g_autoptr(json_t) question = json_pack("[ssi]", "fits", digest, needed.reply_tokens);
    const json_t *found = scheduler_measure(search->calls, question, measure_room, &needed, NULL);
    return !json_is_false(json_object_get(found, "fits"));
}

// `find` would answer a question about all of the text from one place in it.
static const char *graph_for(const Problem *problem) {
    if (route_summarises_long_text(problem))
        return "graph=summary";
    const char *name;
    const json_t *field;
    json_object_foreach(problem->fields, name, field) {
        const char *text =
            json_string_length(field) < LONGEST_QUESTION ? json_string_value(field) : NULL;
        WantedAnswer wanted = text ? question_wants(text) : WANTS_FACT;
        if (wanted != WANTS_FACT)
            return wanted == WANTS_LIST ? "graph=list" : "graph=total";
    }
    return "graph=find";
}

// Whether the input is a long text, with a question that a few passages of it can answer or that
// asks for a sum, which a small model cannot gather from so much.
static bool suits_graph(const Problem *problem, const Spec *spec) {
    if (!spec->can.generator.count_tokens || json_object_size(problem->fields) != 2 ||
        problem->task->answer.reader.type == ANSWER_JSON ||
        tokens_estimate(problem->text, strlen(problem->text)) <= LONGEST_READ_WHOLE)
        return false;
    const char *name;
    const json_t *field;
    json_object_foreach(problem->fields, name, field) {
        const char *text = json_string_value(field);
        if (!text || json_string_length(field) >= LONGEST_QUESTION)
            continue;
        if (question_wants(text) == WANTS_TOTAL)
            return true;
        if (question_is_lookup(text) && !question_compares_figures(text))
            return strcmp(graph_for(problem), "graph=find") == 0;
    }
    return false;
}

// A replay comes here only for a run that was never measured, and so was read whole.
static json_t *measure_speed(const Capacity *capacity, const void *calls) {
    return json_pack("{sb}", "slow", capacity->reads_slowly && !scheduler_is_replaying(calls));
}

static bool is_slow_to_read(Search *search) {
    if (!suits_graph(search->problem, &search->spec))
        return false;
    g_autoptr(json_t) question = json_pack("[ss]", "slow", search->problem->text);
    const json_t *found =
        scheduler_measure(search->calls, question, measure_speed, search->calls, NULL);
    return json_is_true(json_object_get(found, "slow"));
}

static Spec spec_in_parts(const Problem *problem, const Spec *whole) {
    Spec spec;
    spec_init_from(&spec, whole, &got_strategy, graph_for(problem), NULL);
    spec.is_automatic = true;
    return spec;
}

// Returns whether the input fitted: it was not refused, and it left room for the reply.
static bool run_whole(Search *search) {
    route_search(search);
    const GPtrArray *thoughts = search->graph->thoughts;
    const Thought *last = thoughts->pdata[thoughts->len - 1];
    if (answer_best(search) || search->stop)
        return true;
    return !error_is(search->failure, ERROR_OVERFLOW) &&
           (last->status != THOUGHT_TRUNCATED || fits(search));
}

static void run_in_parts(Search *search) {
    Spec spec = spec_in_parts(search->problem, &search->spec);
    const Overflow *refusal =
        error_is(search->failure, ERROR_OVERFLOW) ? scheduler_last_overflow(search->calls) : NULL;
    search_restart(search, &spec);
    search->refusal = refusal;
    json_append_printf(search->report.warnings,
                       "the input does not fit the model's context, so it was split and read by "
                       "got:%s; -s names another, of got:graph=find, list, total and summary",
                       graph_for(search->problem));
    search_run(search);
}

static void run_graph(Search *search) {
    Spec spec = spec_in_parts(search->problem, &search->spec);
    search_restart(search, &spec);
    search_run(search);
}

static Spec spec_for_lines(const Spec *whole) {
    Spec spec;
    spec_init_from(&spec, whole, &line_search_strategy, NULL, NULL);
    spec.is_automatic = true;
    return spec;
}

static void search_auto(Search *search) {
    if (route_summary_search(search))
        return;
    const LineRepair *repair = search->task->kind->line_repair;
    if (repair && repair->suits(search))
        search->spec = spec_for_lines(&search->spec);
    if (!may_split(search->problem, &search->spec, &search->sampling))
        run_whole(search);
    else if (is_slow_to_read(search))
        run_graph(search);
    else if ((is_measured_first(search->problem, &search->spec) && !fits(search)) ||
             !run_whole(search))
        run_in_parts(search);
}

// Only the first run of the check tells which of the two it will be.
static void estimate_lines(CostEstimate *estimate) {
    Spec spec = spec_for_lines(estimate->spec);
    g_auto(CostEstimate) lines = estimate_cost(estimate->problem, &spec);
    estimate_say(estimate, "or, if the check fails and gives no score, by line-search:");
    text_append_indented(estimate->text, lines.text->str, "  ");
    estimate->most = (Effort){MAX(estimate->most.calls, lines.most.calls),
                              MAX(estimate->most.samples, lines.most.samples)};
}

static void estimate_auto(CostEstimate *estimate) {
    const Problem *problem = estimate->problem;
    const Spec *whole = estimate->spec;
    if (route_summary_estimate(estimate))
        return;
    route_estimate(estimate);
    if (problem->task->kind->line_repair)
        estimate_lines(estimate);
    if (!may_split(problem, whole, estimate->sampling))
        return;
    estimate->guesses_parts = true;
    if (whole->can.judge.call_cheaply)
        estimate->sentences = (guint)(strlen(problem->text) / SHORT_SENTENCE_BYTES);
    bool is_too_long =
        is_measured_first(problem, whole) &&
        !has_room(&(Capacity){whole->context}, room_needed(problem, estimate->sampling));
    bool may_be_slow = suits_graph(problem, whole);
    if (!is_too_long && !may_be_slow && !estimate_may_overflow(estimate))
        return;
    Spec spec = spec_in_parts(problem, whole);
    if (is_too_long) {
        estimate->planned = spec;
        estimate->most = (Effort){0};
        g_string_assign(estimate->text,
                        "the input does not fit the context, so read it in parts:\n");
    } else if (may_be_slow) {
        estimate->planned = spec;
        g_string_assign(estimate->text,
                        "on a GPU, read an input that fits whole; otherwise read it in parts:\n");
    } else {
        estimate_say(estimate, "if the input does not fit the context, read it in parts by got:%s:",
                     graph_for(problem));
    }
    g_auto(CostEstimate) in_parts = estimate_run(problem, &spec, estimate->sampling);
    text_append_indented(estimate->text, in_parts.text->str, "  ");
    estimate_add(estimate, &in_parts);
}

const Strategy auto_strategy = {.name = "auto", .search = search_auto, .estimate = estimate_auto};
