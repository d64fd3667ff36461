// One short question to the model sorts the input into calculations, puzzles and all else. A
// calculation goes to `program` and a puzzle to `constraints`. Everything else gets a chain, and so
// does an input for which the reply is unreadable, a tool is missing, or the translation fails.
#include "strategies/route.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "logic/clauses.h"
#include "read/reply/cleanup.h"
#include "search/answers.h"
#include "search/run_strategy.h"
#include "strategies/constraints.h"
#include "strategies/program.h"
#include "strategies/strategies.h"

#include <string.h>

typedef enum { ROUTE_PROGRAM, ROUTE_CONSTRAINTS, ROUTE_CHAIN } Route;
static const char *const route_words[] = {"calculation", "puzzle", "other", NULL};

bool route_suits_task(const Task *task) {
    return !task->rules->name && !task->kind->check && !program_strategy.misfit(task);
}

// A small model calls even a request for a poem a calculation. So the text must hold a number or a
// list too, and no algebra, which Python's standard library cannot do.
static bool has_work_for_program(const char *text) {
    PATTERN(quantity,
            "(?i)\\d|,.*,|\\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|twenty"
            "|hundred|thousand|half|twice|count|sort|reverse|how many (?:\\S+ ){1,3}in)\\b");
    PATTERN(
        not_for_code,
        "(?i)\\b[a-z] ?\\^|\\\\(?:frac|sqrt|int|sum|pi)|\\b(?:prove|simplify|factori[sz]e"
        "|differentiate|integrate|explain|why|poem|haiku|essay|story|summari[sz]e|translate)\\b");
    return pattern_matches(&quantity, text) && !pattern_matches(&not_for_code, text);
}

// Constraints describe one state of affairs, and cannot follow it through a series of changes.
static bool has_changes(const char *text) {
    PATTERN(two_changes, "(?is)(?:\\b(?:swap|switch|trade|exchange)\\w*\\b.*){2}");
    return pattern_matches(&two_changes, text);
}

// A puzzle has at least a clue or two beside its question.
static bool has_clues(const char *text) {
    enum { FEWEST_CLAUSES = 3 };
    return clauses_most(text) >= FEWEST_CLAUSES && !has_changes(text);
}

static bool is_open(Route route, const Problem *problem, const Spec *spec) {
    if (route == ROUTE_PROGRAM)
        return has_work_for_program(problem->text) && !program_unmet_need(spec);
    return route == ROUTE_CONSTRAINTS && constraints_can_serve(problem) && has_clues(problem->text);
}

// Where the chain is the only way open, there is nothing to ask. A long input is a document to
// read, and no sum or puzzle.
static bool may_route(const Problem *problem, const Spec *spec) {
    return spec->routes && strlen(problem->text) <= LIMIT_PUZZLE_BYTES &&
           (is_open(ROUTE_PROGRAM, problem, spec) || is_open(ROUTE_CONSTRAINTS, problem, spec));
}

static Spec spec_for(Route route, const Spec *chain) {
    Spec spec;
    if (route == ROUTE_PROGRAM)
        spec_init_from(&spec, chain, &program_strategy, "early=on", NULL);
    else
        spec_init_from(&spec, chain, &constraints_strategy, NULL, NULL);
    spec.is_automatic = true;
    return spec;
}

static Route read_route(const Sample *sample) {
    PATTERN(lone_word, "^\\W*(\\w+)\\W*(?:[:(.\\n]|$)");
    g_autofree char *spoken = sample->text ? strip_reasoning(sample->text) : NULL;
    g_autofree char *word = spoken ? pattern_first(&lone_word, spoken, 1) : NULL;
    int route = word ? text_index(word, route_words) : -1;
    return route < 0 ? ROUTE_CHAIN : (Route)route;
}

// In-process the likeliest word is read from one pass over the prompt, and nothing is written.
static Route ask_for_route(Search *search) {
    PromptId prompt = task_prompt(search->task, "route");
    g_auto(WordProblem) words = word_problem_read(search->problem->text, false);
    Request *request = prompt_request(search->problem, prompt, &(Bindings){.part = words.story});
    request->temperature = 0;
    if (search->spec.can.generator.weigh_labels) {
        request->want = WANT_WEIGHTS;
        request->choices = g_strdupv((char **)route_words);
    }
    g_autoptr(Ask) ask = search_ask(search, ROLE_GENERATOR, prompt, request, "");
    const Reply *reply = search_wait(search, ask);
    g_clear_error(&search->failure); // the chain will meet it again, if it matters
    return reply->count ? read_route(reply->samples) : ROUTE_CHAIN;
}

void route_search(Search *search) {
    Spec chain = search->spec;
    Route route = may_route(search->problem, &chain) ? ask_for_route(search) : ROUTE_CHAIN;
    if (search->stop)
        return;
    if (route == ROUTE_CONSTRAINTS && has_changes(search->problem->text))
        route = ROUTE_PROGRAM;
    if (is_open(route, search->problem, &chain)) {
        search->spec = spec_for(route, &chain);
        search_run(search);
        if (answer_best(search) || search->stop || search->report.has_no_single_answer)
            return;
        g_clear_pointer(&search->report.working, g_free);
        json_append_printf(search->report.warnings, "%s found no answer, so a chain was tried",
                           search->spec.strategy->name);
        search->spec = chain;
    }
    search_run(search);
}

void route_estimate(CostEstimate *estimate) {
    if (!may_route(estimate->problem, estimate->spec))
        return;
    g_autofree char *chain = g_strdup(estimate->text->str);
    g_string_truncate(estimate->text, 0);
    estimate_say(estimate, "ask what kind of problem it is");
    Effort most = {0};
    for (Route route = 0; route < ROUTE_CHAIN; route++) {
        if (!is_open(route, estimate->problem, estimate->spec))
            continue;
        Spec spec = spec_for(route, estimate->spec);
        g_auto(CostEstimate) routed = estimate_cost(estimate->problem, &spec);
        estimate_say(estimate, "for a %s:", route_words[route]);
        text_append_indented(estimate->text, routed.text->str, "  ");
        most = (Effort){MAX(most.calls, routed.most.calls), MAX(most.samples, routed.most.samples)};
    }
    estimate_say(estimate, "for anything else, or if that finds no answer:");
    text_append_indented(estimate->text, chain, "  ");
    estimate->most.calls += 1 + most.calls;
    estimate->most.samples += 1 + most.samples;
}
