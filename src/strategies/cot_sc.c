// Self-consistency: the answer that most chains reach. The check judges only that one.
#include "search/majority_vote.h"
#include "strategies/strategies.h"

static void search_cot_sc(Search *search) {
    g_auto(MajorityVote) majority = majority_vote_new();
    guint drawn = 0;
    for (guint wave; (wave = majority_vote_next_wave(&majority, search, drawn));) {
        g_autoptr(GPtrArray) chains = search_sample_wave(search, wave, &drawn);
        for (guint i = 0; i < chains->len; i++)
            majority_vote_count(
                &majority, chains->pdata[i],
                majority_vote_key(&majority, &search->task->answer.reader, chains->pdata[i]));
    }
    majority_vote_declare(&majority, search, drawn);
}

static void estimate_cot_sc(CostEstimate *estimate) {
    guint n = spec_count(estimate->spec, &n_key);
    bool early = spec_is_on(estimate->spec, &early_key);
    estimate_say(estimate, "sample %s%u chains of working", early ? "up to " : "", n);
    estimate_say(estimate, "take the answer that most of them reach");
    majority_vote_estimate(estimate);
}

const Strategy cot_sc_strategy = {
    .name = "cot-sc",
    .search = search_cot_sc,
    .estimate = estimate_cot_sc,
    .keys = KEYS(&n_key, &early_key, &evaluate_key),
    .effort = &n_key,
    .optional_key = &evaluate_key,
};
