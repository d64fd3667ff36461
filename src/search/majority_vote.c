#include "search/majority_vote.h"

#include "read/answers/answer.h"
#include "search/answers.h"
#include "search/evaluate.h"
#include "search/field_votes.h"
#include "search/select_best.h"

#include <math.h>

MajorityVote majority_vote_new(void) {
    return (MajorityVote){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_ptr_array_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_ptr_array_new()};
}

void majority_vote_clear(MajorityVote *majority) {
    g_hash_table_unref(majority->by_key);
    g_ptr_array_unref(majority->candidates);
    g_hash_table_unref(majority->units);
    g_ptr_array_unref(majority->voters);
}

char *majority_vote_key(MajorityVote *majority, const AnswerReader *reader, const Thought *voter) {
    g_autofree char *key = answer_key(reader, voter->answer);
    g_autofree char *unit = answer_unit(reader, voter->answer, voter->text);
    const char *first = g_hash_table_lookup(majority->units, key);
    if (unit && first && !g_str_equal(unit, first))
        return g_strconcat(key, " in ", unit, NULL);
    if (unit && !first)
        g_hash_table_insert(majority->units, g_strdup(key), g_steal_pointer(&unit));
    return g_steal_pointer(&key);
}

void majority_vote_count(MajorityVote *majority, Thought *voter, char *key) {
    Thought *first = g_hash_table_lookup(majority->by_key, key);
    g_ptr_array_add(majority->voters, voter);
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
        g_hash_table_insert(majority->by_key, key, voter);
        g_ptr_array_add(majority->candidates, voter);
    }
}

static Thought *leader_of(const MajorityVote *majority) {
    Thought *leader = NULL;
    for (guint i = 0; i < majority->candidates->len; i++)
        if (!leader ||
            ((Thought *)majority->candidates->pdata[i])->scores.votes > leader->scores.votes)
            leader = majority->candidates->pdata[i];
    return leader;
}

static bool is_weighted(const Spec *spec) {
    return spec_takes(spec, &evaluate_key) && !spec->strategy->picks_choice;
}

// The candidate whose voters' scores add up to the most. One with no score counts as half.
static Thought *weighted_leader(const MajorityVote *majority, Search *search, double *share) {
    g_autoptr(Evaluation) evaluation = evaluate_answers(search, search->problem, majority->voters);
    evaluation_finish(evaluation);
    Thought *leader = NULL;
    guint leaders_votes = 0;
    double most = -1;
    double total = 0;
    for (guint i = 0; i < majority->candidates->len; i++) {
        Thought *candidate = majority->candidates->pdata[i];
        double weight = 0;
        for (guint j = 0; j < majority->voters->len; j++) {
            const Thought *voter = majority->voters->pdata[j];
            if ((voter->merged_into ? voter->merged_into : voter)->id == candidate->id)
                weight += isnan(voter->scores.value) ? 0.5 : voter->scores.value;
        }
        total += weight;
        if (weight > most || (weight == most && candidate->scores.votes > leaders_votes)) {
            leader = candidate;
            leaders_votes = candidate->scores.votes;
            most = weight;
        }
    }
    *share = total > 0 ? most / total : 0;
    return leader;
}

static bool offers_tools(Search *search) {
    g_autoptr(Request) request =
        search->task->kind->takes_messages
            ? search_request(search, search->problem, PROMPT_REASON, &(Bindings){0}, 1)
            : NULL;
    return request && request_tools(request);
}

// An agent waits for each of its turns, and most of its calls leave the model no doubt. So a third
// of the samples, and at least two, are drawn first. If all of those agree the vote is over, and
// otherwise the rest are drawn together. A request that brought no reply at all is not sent again.
static guint next_wave_of_calls(const MajorityVote *majority, const Search *search, guint drawn,
                                guint left) {
    if (!drawn)
        return MIN(left, MAX((left + 2) / 3, 2));
    bool all_agree = majority->candidates->len == 1 && majority->voters->len == drawn;
    return all_agree || (search->failure && !majority->voters->len) ? 0 : left;
}

guint majority_vote_next_wave(const MajorityVote *majority, Search *search, guint drawn) {
    guint left = search_is_over(search) ? 0 : spec_count(&search->spec, &n_key) - drawn;
    if (!left || !spec_is_on(&search->spec, &early_key) || is_weighted(&search->spec))
        return left;
    if (offers_tools(search))
        return next_wave_of_calls(majority, search, drawn, left);
    const Thought *leader = leader_of(majority);
    double rival = 0;
    for (guint i = 0; leader && i < majority->candidates->len; i++) {
        const Thought *other = majority->candidates->pdata[i];
        if (other != leader)
            rival =
                MAX(rival, other->scores.votes + (other->id < leader->id)); // it would win a tie
    }
    double shortfall = rival + left - (leader ? leader->scores.votes : 0);
    return shortfall > 0 ? ((guint)shortfall + 1) / 2 : 0;
}

// Whole replies that all differ. Where most give no final answer, the judge picks among those.
static Thought *break_tie(const MajorityVote *majority, Search *search) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    Thought *first_final = NULL;
    for (guint i = 0; i < majority->candidates->len; i++) {
        Thought *candidate = majority->candidates->pdata[i];
        g_autofree char *final = raw_answer_key(candidate->answer);
        if (!final)
            g_ptr_array_add(open, candidate);
        else if (!first_final)
            first_final = candidate;
    }
    return 2 * open->len > majority->candidates->len
               ? select_best(search, open, (SelectOptions){BY_JUDGE})
               : first_final;
}

void majority_vote_estimate(CostEstimate *estimate) {
    guint samples = spec_count(estimate->spec, &n_key);
    estimate->most.calls += spec_is_on(estimate->spec, &early_key) ? 1 + samples / 2 : 1;
    estimate->most.samples += samples;
    if (is_weighted(estimate->spec)) {
        estimate_say(estimate, "weigh each vote by the judge's score");
        estimate_count_judging(estimate, 1, samples, false);
    } else if (estimate->spec->task->answer.reader.type == ANSWER_RAW && samples > 1)
        estimate_count_choosing(estimate, BY_JUDGE, 1, samples);
}

bool majority_vote_declare(const MajorityVote *majority, Search *search, guint drawn) {
    Thought *winner = leader_of(majority);
    if (!winner)
        return false;
    double share = NAN;
    if (is_weighted(&search->spec))
        winner = weighted_leader(majority, search, &share);
    else if (search->task->answer.reader.type == ANSWER_RAW && winner->scores.votes == 1)
        winner = break_tie(majority, search);
    search->report.votes = winner->scores.votes;
    search->report.voters = drawn;
    // A user's check may pass each sample, and fail a mixture of them.
    winner = field_votes_decide(search, majority->voters, winner,
                                isnan(share) && !task_has_users_check(search->task));
    g_autoptr(GString) votes = g_string_new(NULL);
    g_string_printf(votes, "%u of %u votes", search->report.votes, majority->voters->len);
    if (!isnan(share))
        g_string_append_printf(votes, ", with %.0f%% of their weight", 100 * share);
    thought_mark(winner, THOUGHT_KEPT, votes->str);
    answer_choose(search, winner);
    return true;
}
