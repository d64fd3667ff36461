// Escalate: the wrapper that --escalate puts around the run's strategy.
//
// The strategy runs on the first model. If it ends with no answer, with an answer that fails its
// check, or with too little agreement, it runs again on the second model, under the same
// budget. Both searches' thoughts stay in the graph. The second model's answer stands, with all
// that the result says of it, unless the first model's answer did better at the check.
#include "base/text.h"
#include "search/answers.h"
#include "search/run_strategy.h"
#include "strategies/strategies.h"

#include <math.h>

static bool is_sure(const SearchReport *report, double bar) {
    return isnan(bar) ? !report->voters || 2 * report->votes > report->voters
                      : !agreement_is_below(report_agreement(report), bar);
}

// A CheckOutcome, or -1 with no answer. An answer that leaves out part of the input has failed.
static int standing_of(const Search *search) {
    const Check *check = answer_check(search, answer_best(search));
    return !check ? -1 : search->report.is_incomplete ? CHECK_FAILED : (int)check->outcome;
}

// Where `auto` chose another strategy for the first model, the second model runs that choice.
static Spec second_spec(const Spec *wrapped, const Spec *ran) {
    Spec spec = ran->strategy == wrapped->strategy ? *wrapped : *ran;
    spec.can = wrapped->second_model.can;
    spec.context = wrapped->second_model.context;
    if (spec.strategy->picks_choice) // the first model's way may not be open to the second
        spec_set(&spec, &evaluate_key, evaluate_key.default_fn(&spec), false);
    return spec;
}

// The searches exchange their reports, but each keeps its warnings, as those of both are shown.
static void take_result(Search *search, Search *second) {
    SearchReport first = search->report;
    search->report = second->report;
    search->report.warnings = first.warnings;
    first.warnings = second->report.warnings;
    g_clear_pointer(&first.working, g_free); // it is not that of the second's answer
    second->report = first;
    search->spec = second->spec;
    search->answers.best_scores = second->answers.best_scores;
}

static void search_escalate(Search *search) {
    Spec wrapped = search->spec;
    search->sampling.relays = false; // the first reply may not be the one that stands
    search_run(search);
    if (search_is_over(search) || (standing_of(search) >= CHECK_ABSENT &&
                                   is_sure(&search->report, wrapped.second_model.min_agreement)))
        return;
    scheduler_escalate(search->calls);
    Spec spec = second_spec(&wrapped, &search->spec);
    g_autoptr(Search) second = search_new_from(search, search->problem, &spec);
    search_run(second);

    bool second_wins = answer_best(second) && standing_of(second) >= standing_of(search);
    Thought *answer = answer_best(second_wins ? second : search);
    if (second_wins)
        take_result(search, second);
    bool is_incomplete = search->report.is_incomplete;
    search_absorb(search, second, NULL);
    search->answers.chosen = answer;
    search->report.is_incomplete = is_incomplete;
    search->report.is_escalated = true;
    json_append_printf(search->report.notes,
                       second_wins ? "escalated: this is the answer of %s"
                                   : "escalated to %s, which did no better",
                       wrapped.second_model.name);
    graph_check(search->graph);
}

static void estimate_escalate(CostEstimate *estimate) {
    Spec spec = second_spec(estimate->spec, &estimate->planned);
    g_auto(CostEstimate) second = estimate_run(estimate->problem, &spec, estimate->sampling);
    bool is_same = g_string_equal(second.text, estimate->text);
    double bar = estimate->spec->second_model.min_agreement;
    g_autofree char *doubt =
        isnan(bar) ? g_strdup("no majority") : g_strdup_printf("an agreement below %g", bar);
    estimate_say(estimate, "if that is unsolved or has %s, do it all on the second model%s", doubt,
                 is_same ? "" : ":");
    if (!is_same)
        text_append_indented(estimate->text, second.text->str, "  ");
    estimate_add(estimate, &second);
    if (!estimate->error && second.error)
        g_propagate_prefixed_error(&estimate->error, g_steal_pointer(&second.error),
                                   "--escalate: ");
}

const Strategy escalate_strategy = {
    .name = "escalate",
    .search = search_escalate,
    .estimate = estimate_escalate,
};
