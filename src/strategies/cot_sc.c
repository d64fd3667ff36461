// Self-consistency: the answer that most chains reach. The check judges only that one.
#include "base/text.h"
#include "search/answers.h"
#include "strategies/strategies.h"

typedef struct {
    GHashTable *by_answer; // the first chain to reach an answer stands for it
    GPtrArray *candidates; // those, in order
    guint votes;
} Tally;

static void count_vote(const Search *search, Tally *tally, Thought *chain) {
    char *key = answer_key(&search->task->reader, chain->answer);
    Thought *first = g_hash_table_lookup(tally->by_answer, key);
    tally->votes++;
    if (first) {
        chain->merged_into = first;
        thought_mark(chain, THOUGHT_MERGED, NULL);
        first->scores.votes++;
        g_free(key);
    } else {
        chain->scores.votes = 1;
        thought_mark(chain, THOUGHT_PRUNED, NULL);
        g_hash_table_insert(tally->by_answer, key, chain);
        g_ptr_array_add(tally->candidates, chain);
    }
}

static Thought *leader_of(const Tally *tally) {
    Thought *leader = NULL;
    for (guint i = 0; i < tally->candidates->len; i++)
        if (!leader || thought_compare(tally->candidates->pdata[i], leader) < 0)
            leader = tally->candidates->pdata[i];
    return leader;
}

// The fewest further samples that could put the leader out of reach; 0 once it is.
static guint samples_to_decide(const Tally *tally, guint left) {
    const Thought *leader = leader_of(tally);
    double rival = 0;
    for (guint i = 0; leader && i < tally->candidates->len; i++) {
        const Thought *other = tally->candidates->pdata[i];
        if (other != leader)
            rival =
                MAX(rival, other->scores.votes + (other->id < leader->id)); // it would win a tie
    }
    double shortfall = rival + left - (leader ? leader->scores.votes : 0);
    return shortfall > 0 ? ((guint)shortfall + 1) / 2 : 0;
}

static void search_cot_sc(Search *search) {
    g_autoptr(GHashTable) by_answer = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    Tally tally = {by_answer, candidates};
    guint n = spec_count(&search->spec, &n_key);
    for (guint drawn = 0, wave; !search_is_over(search); drawn += wave) {
        wave = spec_is_on(&search->spec, &early_key) ? samples_to_decide(&tally, n - drawn)
                                                     : n - drawn;
        if (!(wave = search_wave(search, PROMPT_REASON, wave)))
            break;
        g_autofree char *draw = drawn ? text_from_number(drawn) : g_strdup("");
        g_autoptr(GPtrArray) chains = search_sample_answers(search, PROMPT_REASON, wave, draw);
        for (guint i = 0; i < chains->len; i++)
            count_vote(search, &tally, chains->pdata[i]);
    }
    Thought *winner = leader_of(&tally);
    if (!winner)
        return;
    g_autofree char *votes = g_strdup_printf("%u of %u votes", winner->scores.votes, tally.votes);
    thought_mark(winner, THOUGHT_KEPT, votes);
    answer_choose(search, winner);
}

static void estimate_cot_sc(CostEstimate *estimate) {
    guint n = spec_count(estimate->spec, &n_key);
    bool early = spec_is_on(estimate->spec, &early_key);
    estimate_say(estimate, "sample %s%u chains of working", early ? "up to " : "", n);
    estimate_say(estimate, "take the answer that most of them reach");
    guint waves = early ? 1 + n / 2 : 1;
    estimate->most = (Effort){waves, n};
}

const Strategy cot_sc_strategy = {
    .name = "cot-sc",
    .search = search_cot_sc,
    .estimate = estimate_cot_sc,
    .keys = KEYS(&n_key, &early_key),
    .effort = &n_key,
};
