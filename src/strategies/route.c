// One short question to the model sorts the input into calculations, puzzles and all else. A
// calculation goes to `program` and a puzzle to `constraints`. Everything else gets a chain, and so
// does an input for which the reply is unreadable, a tool is missing, or the translation fails.
// Nothing is asked where the chain is the only way open. For a person who reads the answer, a plain
// `reply` takes the chain's place, unless the input may need reasoning.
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

// A check or a schema says that the job is not just to find a value.
bool route_suits_task(const Task *task) {
    return !task->rules->name && !task_has_check(task) && !task->answer.reader.choices &&
           task->answer.reader.type != ANSWER_JSON && !program_strategy.misfit(task);
}

static bool has_optional_field(const Problem *problem) {
    for (char **name = problem->task->input.optional; name && *name; name++)
        if (json_string_length(json_object_get(problem->fields, *name)))
            return true;
    return false;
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

// Whether the text could be work for the route, and this machine has its tools.
static bool can_serve(Route route, const Problem *problem, const Spec *spec) {
    return route == ROUTE_PROGRAM ? has_work_for_program(problem->text) && !program_unmet_need(spec)
                                  : constraints_can_serve(problem) && has_clues(problem->text);
}

// A long input, or one that comes with a document or a conversation, is no sum or puzzle.
static bool may_route(const Problem *problem, const Spec *spec, const Sampling *sampling) {
    return spec->routes && !sampling->context && !has_optional_field(problem) &&
           strlen(problem->text) <= LIMIT_PUZZLE_BYTES;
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

// The budget must cover the question, the route at its longest, and the chain after it.
static bool is_affordable(Route route, const Search *search) {
    enum { FEWEST_CHAINS = 8 }; // that a cap on tokens or dollars has room for
    Spec spec = spec_for(route, &search->spec);
    g_auto(CostEstimate) routed = estimate_cost(search->problem, &spec);
    g_autoptr(Request) chain = prompt_request(search->problem, PROMPT_REASON, &(Bindings){0});
    return 1 + routed.most.calls + 1 <= scheduler_call_cap(search->calls) &&
           scheduler_samples_that_fit(search->calls, chain, FEWEST_CHAINS) == FEWEST_CHAINS;
}

// A bit for each route that can be taken. A model that is told to think gets the chain to do it in.
// A replay comes here only for a run that made no choice.
static json_t *find_open_routes(const void *payload, GError **error) {
    const Search *search = payload;
    bool has_choice = !scheduler_is_replaying(search->calls) &&
                      !scheduler_thinking_room(search->calls, &(Request){0});
    int open = 0;
    for (Route route = 0; route < ROUTE_CHAIN && has_choice; route++)
        if (can_serve(route, search->problem, &search->spec) && is_affordable(route, search))
            open |= 1 << route;
    return json_pack("{si}", "open", open);
}

// They are journalled, so that a replay takes the same way on another machine or budget.
static json_int_t open_routes(const Search *search) {
    if (!may_route(search->problem, &search->spec, &search->sampling))
        return 0;
    g_autoptr(json_t) question =
        json_pack("[sss]", "routes", search->task->name, search->problem->text);
    const json_t *found =
        scheduler_compute(search->calls, question, find_open_routes, search, NULL);
    return json_integer_value(json_object_get(found, "open"));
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

// A long input that the model calls no calculation or puzzle may still hold several steps.
static bool suits_plain_reply(const Problem *problem, const Spec *spec, const Sampling *sampling,
                              bool may_be_problem) {
    enum { LONGEST_EASY_BYTES = 200 };
    return sampling->is_conversational && spec->routes && !reply_strategy.misfit(problem->task) &&
           (!may_be_problem || strlen(problem->text) <= LONGEST_EASY_BYTES);
}

static Spec spec_for_reply(const Spec *chain) {
    Spec spec;
    spec_init_from(&spec, chain, &reply_strategy, NULL, NULL);
    spec.is_automatic = true;
    return spec;
}

void route_search(Search *search) {
    Spec chain = search->spec;
    json_int_t open = open_routes(search);
    Route route = open ? ask_for_route(search) : ROUTE_CHAIN;
    if (search->stop)
        return;
    if (route == ROUTE_CONSTRAINTS && has_changes(search->problem->text))
        route = ROUTE_PROGRAM;
    if (open & (1 << route)) {
        search->spec = spec_for(route, &chain);
        search_run(search);
        if (answer_best(search) || search->stop || search->report.has_no_single_answer)
            return;
        g_clear_pointer(&search->report.working, g_free);
        json_append_printf(search->report.warnings, "%s found no answer, so a chain was tried",
                           search->spec.strategy->name);
        search->spec = chain;
    } else if (route == ROUTE_CHAIN &&
               suits_plain_reply(search->problem, &chain, &search->sampling, open)) {
        search->spec = spec_for_reply(&chain);
    }
    search_run(search);
}

void route_estimate(CostEstimate *estimate) {
    if (!may_route(estimate->problem, estimate->spec, estimate->sampling) ||
        (!can_serve(ROUTE_PROGRAM, estimate->problem, estimate->spec) &&
         !can_serve(ROUTE_CONSTRAINTS, estimate->problem, estimate->spec))) {
        if (suits_plain_reply(estimate->problem, estimate->spec, estimate->sampling, false)) {
            estimate->planned = spec_for_reply(estimate->spec);
            estimate->most = (Effort){0};
            g_string_truncate(estimate->text, 0);
            reply_strategy.estimate(estimate);
        }
        return;
    }
    g_autofree char *chain = g_strdup(estimate->text->str);
    g_string_truncate(estimate->text, 0);
    estimate_say(estimate, "ask what kind of problem it is");
    Effort most = {0};
    for (Route route = 0; route < ROUTE_CHAIN; route++) {
        if (!can_serve(route, estimate->problem, estimate->spec))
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
