#include "search/election.h"

#include "search/answers.h"

Election election_new(void) {
    return (Election){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      g_ptr_array_new()};
}

void election_clear(Election *election) {
    g_hash_table_unref(election->by_key);
    g_ptr_array_unref(election->candidates);
}

void election_count(Election *election, Thought *voter, char *key) {
    Thought *first = g_hash_table_lookup(election->by_key, key);
    election->votes++;
    if (first) {
        voter->scores.votes = 0;
        voter->merged_into = first;
        thought_mark(voter, THOUGHT_MERGED, NULL);
        first->scores.votes++;
        g_free(key);
    } else {
        voter->scores.votes = 1;
        voter->merged_into = NULL;
        thought_mark(voter, THOUGHT_PRUNED, NULL);
        g_hash_table_insert(election->by_key, key, voter);
        g_ptr_array_add(election->candidates, voter);
    }
}

static Thought *leader_of(const Election *election) {
    Thought *leader = NULL;
    for (guint i = 0; i < election->candidates->len; i++)
        if (!leader ||
            ((Thought *)election->candidates->pdata[i])->scores.votes > leader->scores.votes)
            leader = election->candidates->pdata[i];
    return leader;
}

guint election_samples_to_decide(const Election *election, guint left) {
    const Thought *leader = leader_of(election);
    double rival = 0;
    for (guint i = 0; leader && i < election->candidates->len; i++) {
        const Thought *other = election->candidates->pdata[i];
        if (other != leader)
            rival =
                MAX(rival, other->scores.votes + (other->id < leader->id)); // it would win a tie
    }
    double shortfall = rival + left - (leader ? leader->scores.votes : 0);
    return shortfall > 0 ? ((guint)shortfall + 1) / 2 : 0;
}

bool election_declare(const Election *election, Search *search, guint drawn) {
    Thought *winner = leader_of(election);
    if (!winner)
        return false;
    g_autofree char *votes =
        g_strdup_printf("%u of %u votes", winner->scores.votes, election->votes);
    thought_mark(winner, THOUGHT_KEPT, votes);
    json_object_set_new(search->details, "agreement",
                        json_pack("{sisi}", "votes", winner->scores.votes, "of", drawn));
    answer_choose(search, winner);
    return true;
}
