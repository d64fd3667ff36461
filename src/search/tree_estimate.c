// What a tree search will cost at most.
#include "search/generate.h"
#include "search/refining.h"
#include "search/tree.h"

void estimate_tree(CostEstimate *estimate, double most_a_level, double most, bool by_levels) {
    static const char *const evaluators[] = {
        "value each", "vote among them", "weigh the labels of each",
        "take the rules' score of each", "give each a random value"};
    static const char *const generators[] = {"propose", "sample", "take from the rules"};
    const Spec *spec = estimate->spec;
    guint k = spec_count(spec, &k_key);
    guint levels = generate_levels(spec);
    bool samples = spec_count(spec, &generate_key) == GENERATE_SAMPLE;
    estimate_say(estimate, "  %s up to %u next steps, on paths of up to %u",
                 generators[spec_count(spec, &generate_key)], k, levels);
    estimate_say(estimate, "  merge equal states, check answers, and %s",
                 evaluators[spec_count(spec, &evaluate_key)]);
    double expansions = 0;
    double states = 1;
    for (guint level = 0; level < levels && expansions < most; level++) {
        expansions = MIN(expansions + states, most);
        states = MIN(states * k, most_a_level);
    }
    if (spec_count(spec, &generate_key) != GENERATE_MOVES)
        estimate_count(estimate, expansions, samples ? k : spec_count(spec, &proposals_key));
    // A level of a beam votes as one, with the answers that are still in it.
    if (by_levels && spec_count(spec, &evaluate_key) == EVALUATE_VOTE)
        estimate_count_judging(estimate, levels, k * most_a_level, true);
    else
        estimate_count_judging(estimate, expansions,
                               k + (spec_count(spec, &evaluate_key) == EVALUATE_VOTE), true);
    estimate_refining(estimate, spec_count(spec, &refine_key), 1);
}
