// Self-consistency: the answer that most chains reach. The check judges only that one.
#include "strategy/strategies.h"

// The first chain to reach an answer stands for it, and its score counts the votes.
static void tally(const Search *search, GHashTable *first_by_key, Thought *chain) {
    char *key = answer_key(&search->task->reader, chain->answer);
    Thought *first = g_hash_table_lookup(first_by_key, key);
    if (first) {
        chain->merged_into = first;
        thought_mark(chain, THOUGHT_MERGED, NULL);
        first->score++;
        g_free(key);
    } else {
        chain->score = 1;
        thought_mark(chain, THOUGHT_PRUNED, NULL);
        g_hash_table_insert(first_by_key, key, chain);
    }
}

void search_cot_sc(Search *search) {
    g_autoptr(GPtrArray) chains =
        search_sample_answers(search, PROMPT_REASON, spec_count(&search->spec, KEY_N));
    g_autoptr(GHashTable) first_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < chains->len; i++)
        tally(search, first_by_key, chains->pdata[i]);
    Thought *winner = NULL;
    for (guint i = 0; i < chains->len; i++) {
        Thought *chain = chains->pdata[i];
        if (!winner || chain->score > winner->score)
            winner = chain;
    }
    if (!winner)
        return;
    g_autofree char *votes = g_strdup_printf("%.0f of %u votes", winner->score, chains->len);
    thought_mark(winner, THOUGHT_KEPT, votes);
    search_put_forward(search, winner, NULL);
}
