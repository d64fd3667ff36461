#include "search/cost_estimate.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

CostEstimate estimate_cost(const Problem *problem, const Spec *spec) {
    CostEstimate estimate = {problem, spec, g_string_new(NULL)};
    spec->strategy->estimate(&estimate);
    if (problem->task->kind->estimate)
        problem->task->kind->estimate(&estimate);
    if (problem->task->answer.schema && estimate.most.samples) {
        estimate_say(&estimate,
                     "ask again, held to the schema, for each answer that does not fit it");
        estimate_count(&estimate, estimate.most.samples, 1);
    }
    if (spec_is_rated(spec)) {
        estimate_say(&estimate, "have the judge rate the answer");
        estimate_count(&estimate, 1, spec_count(spec, &votes_key));
    }
    return estimate;
}

bool estimate_may_overflow(const CostEstimate *estimate) {
    enum { SMALLEST_CONTEXT = 2048 };
    const char *text = estimate->problem->text;
    guint context = estimate->spec->context ? estimate->spec->context : SMALLEST_CONTEXT;
    return tokens_estimate(text, strlen(text)) > context / 8 * 5;
}

// How often a part is refused, or has too many findings for one reply, shows only in the run. So
// the plan gives the likely number of calls, and only the problem's cap bounds them.
static void allow_for_smaller_parts(CostEstimate *estimate) {
    double likely = estimate->most.calls;
    if (isfinite(likely))
        estimate_say(estimate,
                     "that takes about %.0f call%s, and more where a part must be smaller", likely,
                     text_plural((gint64)likely));
    const char *text = estimate->problem->text;
    estimate->reading.calls = likely;
    if (!estimate->reading.tokens)
        estimate->reading.tokens = tokens_estimate(text, strlen(text));
    estimate->most = (Effort){INFINITY, INFINITY};
}

CostEstimate estimate_run(const Problem *problem, const Spec *spec, const Sampling *sampling) {
    Spec wrapped = *spec;
    const Strategy *wrapper = spec_unwrap(&wrapped);
    CostEstimate estimate =
        wrapper ? estimate_run(problem, &wrapped, sampling) : estimate_cost(problem, &wrapped);
    estimate.spec = &wrapped;
    estimate.sampling = sampling;
    if (wrapper) {
        wrapper->estimate(&estimate);
    } else {
        estimate.planned = wrapped;
        if (estimate.cuts_by_tokens && (estimate.parts > 1 || estimate_may_overflow(&estimate)))
            allow_for_smaller_parts(&estimate);
    }
    estimate.spec = spec;
    return estimate;
}

void estimate_add(CostEstimate *estimate, const CostEstimate *other) {
    estimate->most.calls += other->most.calls;
    estimate->most.samples += other->most.samples;
    estimate->parts = MAX(estimate->parts, other->parts);
    estimate->sentences = MAX(estimate->sentences, other->sentences);
    estimate->decisions += other->decisions;
    estimate->reading.calls += other->reading.calls;
    estimate->reading.tokens += other->reading.tokens;
    estimate->guesses_parts |= other->guesses_parts;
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
    double aspects = of_states && rules->aspects ? rules->most_aspects : 1;
    if (spec_count(spec, &evaluate_key) == EVALUATE_VOTE)
        estimate_count(estimate, thoughts > 1 ? times : 0, spec_count(spec, &votes_key));
    else if (spec_learned_judge(spec) && of_states == (spec_judges(spec) == JUDGES_STATES))
        estimate_count(estimate, times * thoughts, 1);
    else if (spec_has_judge(spec))
        estimate_count(estimate, times * thoughts * aspects, spec_count(spec, &votes_key));
}

void estimate_count_choosing(CostEstimate *estimate, Scorer by, double times, double thoughts) {
    bool check_decides = by == BY_CHECK && estimate->problem->has_exact_check;
    if (by != BY_PERSON && !check_decides)
        estimate_count_judging(estimate, times, thoughts, false);
}

const char *scorer_phrase(Scorer by) {
    static const char *const phrases[] = {"the check", "the judge", "a person"};
    return phrases[by];
}
