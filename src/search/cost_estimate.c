#include "search/cost_estimate.h"

CostEstimate estimate_cost(const Problem *problem, const Spec *spec) {
    CostEstimate estimate = {problem, spec, g_string_new(NULL)};
    spec->strategy->estimate(&estimate);
    if (problem->task->schema && estimate.most.samples) {
        estimate_say(&estimate,
                     "ask again, held to the schema, for each answer that does not fit it");
        estimate_count(&estimate, estimate.most.samples, 1);
    }
    if (problem->task->ratings) {
        estimate_say(&estimate, "have the judge rate the answer");
        estimate_count(&estimate, 1, spec_count(spec, &votes_key));
    }
    return estimate;
}

void estimate_clear(CostEstimate *estimate) {
    if (estimate->text)
        g_string_free(estimate->text, TRUE);
    g_clear_error(&estimate->error);
}

void estimate_say(CostEstimate *estimate, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(estimate->text, format, arguments);
    va_end(arguments);
    g_string_append_c(estimate->text, '\n');
}

void estimate_count(CostEstimate *estimate, double calls, double samples_each) {
    estimate->most.calls += calls;
    estimate->most.samples += calls * samples_each;
}

void estimate_count_judging(CostEstimate *estimate, double times, double thoughts, bool of_states) {
    const Spec *spec = estimate->spec;
    const Rules *rules = spec->task->rules;
    double aspects = of_states && rules && rules->extras.aspects ? rules->extras.most_aspects : 1;
    if (spec_count(spec, &evaluate_key) == EVALUATE_VOTE)
        estimate_count(estimate, thoughts > 1 ? times : 0, spec_count(spec, &votes_key));
    else if (spec_has_judge(spec))
        estimate_count(estimate, times * thoughts * aspects, spec_count(spec, &votes_key));
}

void estimate_count_choosing(CostEstimate *estimate, Scorer by, double times, double thoughts) {
    bool check_decides = by == BY_CHECK && problem_has_exact_check(estimate->problem);
    if (by != BY_PERSON && !check_decides)
        estimate_count_judging(estimate, times, thoughts, false);
}

const char *scorer_phrase(Scorer by) {
    static const char *const phrases[] = {"the check", "the judge", "a person"};
    return phrases[by];
}
