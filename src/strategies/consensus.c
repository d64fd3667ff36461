// Consensus: a vote on what answers do. Those that fail their check drop out, and the rest are
// grouped by their checks' keys, such as a query's result.
#include "search/answers.h"
#include "search/majority_vote.h"
#include "search/refining.h"
#include "strategies/strategies.h"

static const Param repair_key = {"repair", .words = switch_words};

typedef struct {
    Search *search;
    GHashTable *checked; // an answer's text, to the first thought with it; only that has a check
    GPtrArray *voters;
    Thought *first_failure;
    char *probes; // once asked for
    guint probed; // voters
} Consensus;

static const Check *check_of(const Consensus *consensus, const Thought *thought) {
    return answer_check(consensus->search,
                        g_hash_table_lookup(consensus->checked, thought->answer));
}

static void check_all(Consensus *consensus, const GPtrArray *thoughts) {
    Search *search = consensus->search;
    for (guint i = 0; i < thoughts->len; i++) {
        Thought *thought = thoughts->pdata[i];
        if (!g_hash_table_contains(consensus->checked, thought->answer)) {
            g_hash_table_insert(consensus->checked, thought->answer, thought);
            answer_start_check(search, search->problem, thought);
        }
    }
    for (guint i = 0; i < thoughts->len; i++) {
        Thought *thought = thoughts->pdata[i];
        const Check *check =
            answer_finish_check(search, g_hash_table_lookup(consensus->checked, thought->answer));
        if (check->outcome >= CHECK_ABSENT) {
            g_ptr_array_add(consensus->voters, thought);
        } else {
            thought_mark(thought, check->outcome == CHECK_FAILED ? THOUGHT_INVALID : THOUGHT_PRUNED,
                         check->feedback);
            consensus->first_failure =
                consensus->first_failure ? consensus->first_failure : thought;
        }
    }
}

static void mend_by_code(Consensus *consensus, const GPtrArray *samples) {
    Search *search = consensus->search;
    g_autoptr(GPtrArray) mended = g_ptr_array_new();
    for (guint i = 0; search->task->kind->mend && i < samples->len && !search->stop; i++) {
        Thought *draft = samples->pdata[i];
        const Check *check = check_of(consensus, draft);
        char *answer = check->outcome == CHECK_FAILED && !check->timed_out
                           ? search->task->kind->mend(search->problem, draft->answer)
                           : NULL;
        if (!answer)
            continue;
        Thought *thought = thought_new(KIND_ANSWER, answer, draft);
        thought->answer = answer;
        g_ptr_array_add(mended, graph_add(search->graph, thought));
    }
    check_all(consensus, mended);
}

// Each sample that failed goes back once, with its feedback.
static void repair(Consensus *consensus, const GPtrArray *samples) {
    Search *search = consensus->search;
    g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new();
    for (guint i = 0; i < samples->len && !search->stop; i++) {
        Thought *draft = samples->pdata[i];
        g_autofree char *feedback =
            answer_feedback(search, g_hash_table_lookup(consensus->checked, draft->answer));
        if (!feedback)
            continue;
        g_autofree char *draw = g_strdup_printf("repair %u", draft->id);
        g_ptr_array_add(asks, ask_to_refine(search, draft, feedback, NULL, 1, draw));
        g_ptr_array_add(drafts, draft);
    }
    g_autoptr(GPtrArray) repaired = g_ptr_array_new();
    for (guint i = 0; i < asks->len; i++)
        g_ptr_array_extend_and_steal(
            repaired, search_read_samples(search, asks->pdata[i], KIND_ANSWER, drafts->pdata[i]));
    check_all(consensus, repaired);
}

static bool takes_probes(const Task *task) {
    return task->kind->takes_probes && !task_has_users_check(task);
}

static bool voters_differ(const Consensus *consensus) {
    for (guint i = 1; i < consensus->voters->len; i++)
        if (check_of(consensus, consensus->voters->pdata[i]) !=
            check_of(consensus, consensus->voters->pdata[0]))
            return true;
    return false;
}

// Programs that pass the same tests get their keys from further inputs, which the model writes. One
// that does not get through those keeps its pass, and stands alone.
static void probe(Consensus *consensus) {
    Search *search = consensus->search;
    if (!consensus->probes) {
        Query query = {ROLE_GENERATOR, task_prompt(search->task, "probes")};
        const GPtrArray *thoughts = search->graph->thoughts;
        guint id = thoughts->len;
        g_ptr_array_unref(search_sample(search, &query, KIND_STEP, graph_root(search->graph)));
        // The whole lines of a reply that was cut off are as good as any.
        consensus->probes =
            g_strdup(id < thoughts->len ? ((Thought *)thoughts->pdata[id])->text : "");
    }
    g_autoptr(GPtrArray) probings = g_ptr_array_new_with_free_func((GDestroyNotify)check_free);
    guint first = consensus->probed;
    for (; consensus->probed < consensus->voters->len; consensus->probed++) {
        const Thought *voter = consensus->voters->pdata[consensus->probed];
        bool is_due = *consensus->probes && answer_check(search, voter) && !search->stop;
        g_ptr_array_add(probings, is_due ? check_start(search->calls, search->problem, voter, NULL,
                                                       consensus->probes)
                                         : NULL);
    }
    for (guint i = 0; i < probings->len; i++) {
        Check *probing = probings->pdata[i];
        g_autoptr(GError) error = NULL;
        if (probing && check_wait(probing, search->calls, search->task, &error))
            answer_check(search, consensus->voters->pdata[first + i])->key =
                g_steal_pointer(&probing->key);
        search_note_error(search, error);
    }
}

// An answer votes by its check's key, or else by what it says.
static void count_anew(const Consensus *consensus, MajorityVote *majority) {
    Search *search = consensus->search;
    majority_vote_clear(majority);
    *majority = majority_vote_new();
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(AnswerVote));
    for (guint i = 0; i < consensus->voters->len; i++) {
        Thought *thought = consensus->voters->pdata[i];
        const Check *check = check_of(consensus, thought);
        g_autofree char *said =
            check->key ? NULL : majority_vote_key(majority, &search->task->answer.reader, thought);
        char *key =
            said ? g_strconcat("answer ", said, NULL) : g_strconcat("key ", check->key, NULL);
        g_array_append_val(votes, ((AnswerVote){thought, check, key}));
    }
    if (search->task->kind->regroup_votes)
        search->task->kind->regroup_votes(search, votes);
    for (guint i = 0; i < votes->len; i++) {
        AnswerVote vote = g_array_index(votes, AnswerVote, i);
        if (vote.key) {
            majority_vote_count(majority, vote.thought, vote.key);
        } else {
            vote.thought->scores.votes = 0;
            vote.thought->merged_into = NULL;
            thought_mark(vote.thought, THOUGHT_PRUNED,
                         "it has no vote, as it may have run only by accident");
        }
    }
}

static void search_consensus(Search *search) {
    g_autoptr(GHashTable) checked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) voters = g_ptr_array_new();
    g_auto(MajorityVote) majority = majority_vote_new();
    Consensus consensus = {search, checked, voters};
    guint drawn = 0;
    for (guint wave; (wave = majority_vote_next_wave(&majority, search, drawn));) {
        g_autoptr(GPtrArray) samples = search_sample_wave(search, wave, &drawn);
        check_all(&consensus, samples);
        if (spec_is_on(&search->spec, &repair_key))
            mend_by_code(&consensus, samples);
        // Beside a sample that passed, repairs cost most of the tokens and seldom sway the vote.
        if (spec_is_on(&search->spec, &repair_key) && !voters->len)
            repair(&consensus, samples);
        if (takes_probes(search->task) && voters_differ(&consensus) && !search->stop)
            probe(&consensus);
        count_anew(&consensus, &majority);
    }
    g_free(consensus.probes);
    if (!majority_vote_declare(&majority, search, drawn))
        answer_choose(search, consensus.first_failure);
}

static void estimate_consensus(CostEstimate *estimate) {
    guint n = spec_count(estimate->spec, &n_key);
    bool early = spec_is_on(estimate->spec, &early_key);
    estimate_say(estimate, "sample %s%u answers, and check each", early ? "up to " : "", n);
    if (spec_is_on(estimate->spec, &repair_key) && task_has_check(estimate->spec->task)) {
        estimate_say(estimate, "if all fail, send each back once");
        estimate_count(estimate, n, 1);
    }
    if (takes_probes(estimate->spec->task)) {
        estimate_say(estimate, "ask for further inputs, and run those that pass on them");
        estimate_count(estimate, 1, 1);
    }
    estimate_say(estimate, "take the one that behaves as most of them do");
    majority_vote_estimate(estimate);
}

const Strategy consensus_strategy = {
    .name = "consensus",
    .search = search_consensus,
    .estimate = estimate_consensus,
    .keys = KEYS(&n_key, &early_key, &repair_key),
    .effort = &n_key,
};
