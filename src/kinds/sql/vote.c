// Answers with one key may still differ in the order of what they give. A voter that
// sorts backs only the answers that keep its order, and one that does not backs them all. Each vote
// goes to the answer with the most backers, of those that the voter backs.
#include "kinds/sql/vote.h"

#include "kinds/sql/narrower.h"
#include "kinds/sql/results.h"

#include <string.h>

typedef struct Voter Voter;
struct Voter {
    Thought *thought;
    const Check *check;
    const char *key;
    QueryResult result; // empty if a check of the user's gave the key
    bool is_doubtful;   // it may have run by accident, so it only ever backs an answer that is not
    bool is_empty;      // it found nothing, so it loses a tie
    bool minds_order;   // it backs an answer with the same key only if result_fits_order says so
    Voter *twin;        // the first with the same check and key, which speaks for it
    guint copies;       // that it speaks for
    guint backers;      // 0 unless it may be chosen
    Voter *choice;      // NULL when it has no vote
};

static Voter new_voter(Search *search, const AnswerVote *vote) {
    g_autoptr(GError) error = NULL;
    const char *answer = vote->thought->answer;
    QueryResult result = result_of_query(search->calls, search->problem, answer, &error);
    g_autofree char *key = result_key(&result, answer);
    bool has_own_key =
        g_strcmp0(key, vote->check->key) == 0; // a check of the user's may give another
    return (Voter){vote->thought,
                   vote->check,
                   vote->key,
                   has_own_key ? result : (QueryResult){0},
                   .is_doubtful = result.is_doubtful,
                   .is_empty = result.is_empty && has_own_key,
                   .minds_order = result.order && has_own_key};
}

static bool backs(Search *search, const Voter *voter, const Voter *candidate) {
    if (!voter->minds_order || voter == candidate)
        return true;
    g_autoptr(GError) error = NULL;
    bool fits = result_fits_order(search->calls, search->problem, candidate->thought->answer,
                                  voter->thought->answer, &error);
    search_note_error(search, error);
    return fits;
}

// `group` has the distinct voters with one key, in order.
static void choose_within(Search *search, const GPtrArray *group, bool allows_doubt) {
    Voter **voters = (Voter **)group->pdata;
    guint count = group->len;
    g_autofree bool *is_backing = g_new0(bool, (gsize)count *count); // by candidate, then voter
    for (gsize c = 0; c < count; c++)
        for (gsize v = 0; v < count && (allows_doubt || !voters[c]->is_doubtful); v++)
            if ((is_backing[c * count + v] = backs(search, voters[v], voters[c])))
                voters[c]->backers += voters[v]->copies;
    for (gsize v = 0; v < count; v++)
        for (gsize c = 0; c < count; c++)
            if (is_backing[c * count + v] &&
                (!voters[v]->choice || voters[c]->backers > voters[v]->choice->backers))
                voters[v]->choice = voters[c];
}

static void choose(Search *search, Voter *voters, guint count) {
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    bool all_are_doubtful = true;
    for (Voter *voter = voters; voter < voters + count; voter++) {
        all_are_doubtful &= voter->is_doubtful;
        if (!g_hash_table_contains(groups, voter->key))
            g_hash_table_insert(groups, (char *)voter->key, g_ptr_array_new());
        GPtrArray *group = g_hash_table_lookup(groups, voter->key);
        guint place = 0;
        while (place < group->len && ((Voter *)group->pdata[place])->check != voter->check)
            place++;
        if (place == group->len)
            g_ptr_array_add(group, voter);
        voter->twin = group->pdata[place];
        voter->twin->copies++;
    }
    for (Voter *voter = voters; voter < voters + count; voter++) {
        const GPtrArray *group = g_hash_table_lookup(groups, voter->key);
        if (group->pdata[0] == voter)
            choose_within(search, group, all_are_doubtful);
        voter->choice = voter->twin->choice;
    }
}

// Many mistakes find nothing, so answers that do are taken to agree only where they far outnumber
// the backers of any other.
static void pool_empty_answers(Voter *voters, guint count) {
    guint empty = 0;
    guint rival = 1;
    Voter *commonest = NULL;
    for (Voter *voter = voters; voter < voters + count; voter++) {
        if (voter->choice && !voter->is_empty) {
            rival = MAX(rival, voter->choice->backers);
        } else if (voter->choice) {
            empty++;
            if (!commonest || voter->choice->backers > commonest->backers)
                commonest = voter->choice;
        }
    }
    for (Voter *voter = voters; empty > 2 * rival + 1 && voter < voters + count; voter++)
        if (voter->choice && voter->is_empty)
            voter->choice = commonest;
}

// A small model adds columns that nobody asked for. So the votes for such an answer go to one that
// has the same rows without them, unless they are over twice as many as its own. Of answers that
// differ only in the order of their columns, the one with more votes takes them all.
static void pool_wider_answers(Voter *voters, guint count) {
    g_autofree guint *votes = g_new0(guint, count);
    for (guint i = 0; i < count; i++)
        if (voters[i].choice && voters[i].result.key && !voters[i].is_empty)
            votes[voters[i].choice - voters]++;
    g_autofree Voter **heirs = g_new0(Voter *, count);
    for (guint wide = 0; wide < count; wide++) {
        size_t width = json_array_size(voters[wide].result.columns);
        for (guint i = 0, most = 0; votes[wide] && i < count; i++) {
            bool has_claim = json_array_size(voters[i].result.columns) < width
                                 ? 2 * votes[i] >= votes[wide]
                                 : votes[i] + (i < wide) > votes[wide];
            if (has_claim && votes[i] > most && !g_str_equal(voters[i].key, voters[wide].key) &&
                result_is_part_of(&voters[i].result, &voters[wide].result)) {
                heirs[wide] = &voters[i];
                most = votes[i];
            }
        }
    }
    for (Voter *voter = voters; voter < voters + count; voter++)
        while (voter->choice && heirs[voter->choice - voters])
            voter->choice = heirs[voter->choice - voters];
}

// The first to be counted for an answer stands for it, and wins among equals.
typedef enum { TURN_CANDIDATE, TURN_EMPTY_CANDIDATE, TURN_BACKER } VoteTurn;

static VoteTurn turn_of(const Voter *voter) {
    return voter->choice != voter ? TURN_BACKER
           : voter->is_empty      ? TURN_EMPTY_CANDIDATE
                                  : TURN_CANDIDATE;
}

// Of queries with as many votes, the shorter is more often right.
static int compare_turns(const void *first, const void *second) {
    const Voter *one = *(Voter *const *)first;
    const Voter *other = *(Voter *const *)second;
    if (turn_of(one) != turn_of(other))
        return (int)turn_of(one) - (int)turn_of(other);
    return (int)strlen(one->thought->answer) - (int)strlen(other->thought->answer);
}

void sql_regroup_votes(Search *search, GArray *votes) {
    guint count = votes->len;
    g_autofree Voter *voters = g_new(Voter, count);
    for (guint i = 0; i < count; i++)
        voters[i] = new_voter(search, &g_array_index(votes, AnswerVote, i));
    choose(search, voters, count);
    pool_wider_answers(voters, count);
    pool_empty_answers(voters, count);
    g_autoptr(GPtrArray) in_turn = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(in_turn, &voters[i]);
    g_ptr_array_sort(in_turn, compare_turns);
    for (guint i = 0; i < count; i++) {
        const Voter *voter = in_turn->pdata[i];
        AnswerVote *vote = &g_array_index(votes, AnswerVote, i);
        g_free(vote->key);
        char *key = voter->choice ? g_strdup_printf("%u", voter->choice->thought->id) : NULL;
        *vote = (AnswerVote){voter->thought, voter->check, key};
    }
}
