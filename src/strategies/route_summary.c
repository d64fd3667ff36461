// A question that asks for a summary of a document goes to `summary` at any length, since only that
// graph holds the answer to its length and gives its sources. A task such as `merge` keeps its own
// strategy until the input leaves no room for an answer as long as itself.
#include "strategies/route_summary.h"

#include "base/error.h"
#include "graphs/summary/brief.h"
#include "graphs/summary/room.h"
#include "search/answers.h"
#include "search/run_strategy.h"
#include "strategies/strategies.h"

#include <string.h>

bool route_summarises_long_text(const Problem *problem) {
    return task_takes_prose(problem->task) && summary_asked(problem) != ASKED_NOWHERE;
}

static bool is_summary(const Problem *problem, const Spec *spec, const Sampling *sampling) {
    return spec->routes && !sampling->context && task_takes_prose(problem->task) &&
           summary_asked(problem) == ASKED_BESIDE_TEXT;
}

static Spec spec_for_graph(const Spec *outer, const char *graph) {
    g_autofree char *keys = g_strconcat("graph=", graph, NULL);
    Spec spec;
    spec_init_from(&spec, outer, &got_strategy, keys, NULL);
    spec.is_automatic = true;
    return spec;
}

static guint input_tokens(const Problem *problem) {
    return tokens_estimate(problem->text, strlen(problem->text));
}

// A short input is not measured, as that may load the model for a run that the store can answer.
static bool has_room_for_answer(Search *search) {
    enum { SMALL_CONTEXT = 2048 };
    guint tokens = input_tokens(search->problem);
    guint context = search->spec.context ? search->spec.context : SMALL_CONTEXT;
    if (tokens < context / 4)
        return true;
    g_autoptr(Request) request = request_new();
    request_add_message(request, ROLE_USER, search->problem->text);
    return room_after(search, request) >= tokens;
}

// Returns whether the input fitted.
static bool run_whole(Search *search) {
    search_run(search);
    return answer_best(search) || search->stop || !error_is(search->failure, ERROR_OVERFLOW);
}

bool route_summary_search(Search *search) {
    if (is_summary(search->problem, &search->spec, &search->sampling)) {
        search->spec = spec_for_graph(&search->spec, "summary");
        search_run(search);
        return true;
    }
    const char *graph = graph_for_any_length(search->task);
    if (!graph)
        return false;
    if (has_room_for_answer(search) && run_whole(search))
        return true;
    Spec spec = spec_for_graph(&search->spec, graph);
    const Overflow *refusal = scheduler_last_overflow(search->calls);
    search_restart(search, &spec);
    search->refusal = refusal;
    search_run(search);
    return true;
}

// With `heading`, the graph may follow the plan so far. Without, it takes that plan's place.
static void estimate_graph(CostEstimate *estimate, const char *graph, const char *heading) {
    Spec spec = spec_for_graph(estimate->spec, graph);
    g_auto(CostEstimate) own = estimate_run(estimate->problem, &spec, estimate->sampling);
    if (heading) {
        estimate_say(estimate, "%s", heading);
    } else {
        estimate->planned = spec;
        estimate->most = (Effort){0};
        g_string_truncate(estimate->text, 0);
    }
    text_append_indented(estimate->text, own.text->str, heading ? "  " : "");
    estimate_add(estimate, &own);
    if (!estimate->error)
        estimate->error = g_steal_pointer(&own.error);
}

bool route_summary_estimate(CostEstimate *estimate) {
    if (is_summary(estimate->problem, estimate->spec, estimate->sampling)) {
        estimate_graph(estimate, "summary", NULL);
        return true;
    }
    const char *graph = graph_for_any_length(estimate->problem->task);
    guint context = estimate->spec->context;
    guint tokens = graph ? input_tokens(estimate->problem) : 0;
    if (context && tokens > context / 2)
        estimate_graph(estimate, graph, NULL);
    else if (graph && (context ? tokens > context / 3 : estimate_may_overflow(estimate)))
        estimate_graph(estimate, graph, "if the context has no room for the input and the answer:");
    return graph != NULL;
}
