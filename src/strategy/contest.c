#include "strategy/contest.h"

#include "base/error.h"
#include "strategy/answers.h"
#include "strategy/evaluate.h"

#include <math.h>

typedef struct {
    Thought *thought;
    CheckOutcome outcome;
    double score;
    bool needs_opinion;
} Entrant;

struct Contest {
    Search *search;
    const Problem *problem;
    Terms terms;
    GArray *entrants;
    guint checked, perfect;
    bool has_waited; // for the check of the next entrant
    bool has_asked;
    Evaluation *evaluation;
};

static Entrant *entrant_at(const Contest *contest, guint index) {
    return &g_array_index(contest->entrants, Entrant, index);
}

// A check sees only the answer, while a judge sees the working too.
static bool merge_if_repeated(GHashTable *seen, Thought *thought, bool by_answer) {
    char *key = by_answer ? thought->answer : thought->text;
    const Thought *first = g_hash_table_lookup(seen, key);
    if (!first) {
        g_hash_table_insert(seen, key, thought);
    } else if (first != thought && thought->status == THOUGHT_KEPT) {
        thought->merged_into = first;
        thought_mark(thought, THOUGHT_MERGED, NULL);
    }
    return first != NULL;
}

Contest *contest_new(Search *search, const Problem *problem, const GPtrArray *thoughts,
                     Terms terms) {
    Contest *contest = g_new(Contest, 1);
    *contest = (Contest){search, problem, terms, g_array_new(FALSE, FALSE, sizeof(Entrant))};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < thoughts->len; i++) {
        Thought *thought = thoughts->pdata[i];
        bool is_checked = terms.by == BY_CHECK && thought->answer;
        if (merge_if_repeated(seen, thought, is_checked))
            continue;
        g_array_append_val(
            contest->entrants,
            ((Entrant){thought, is_checked ? CHECK_UNFINISHED : CHECK_ABSENT, NAN, !is_checked}));
        if (is_checked)
            answer_start_check(search, problem, thought);
    }
    return contest;
}

void contest_free(Contest *contest) {
    if (!contest)
        return;
    evaluation_free(contest->evaluation);
    g_array_unref(contest->entrants);
    g_free(contest);
}

static Future *read_checks(Contest *contest) {
    Search *search = contest->search;
    for (; contest->checked < contest->entrants->len; contest->checked++) {
        Entrant *entrant = entrant_at(contest, contest->checked);
        const Check *check = entrant->needs_opinion ? NULL : answer_check(search, entrant->thought);
        if (!check || (check->running && contest->perfect >= contest->terms.places))
            continue;
        if (check->running && !contest->has_waited) {
            contest->has_waited = true;
            return check->running;
        }
        contest->has_waited = false;
        answer_finish_check(search, entrant->thought);
        bool is_perfect = answer_is_perfect(search, entrant->thought);
        contest->perfect += is_perfect;
        entrant->outcome = check_rank(check);
        entrant->score = check->score;
        entrant->needs_opinion =
            check->outcome >= CHECK_ABSENT && !is_perfect && isnan(check->score);
    }
    return NULL;
}

// A person's time is worth more than a model's, so their scores are stored too.
static void ask_person(Search *search, const Problem *problem, Thought *thought) {
    g_autofree char *question =
        g_strjoin("\n", search->task->description, problem->text, thought->text, NULL);
    const double *known = g_hash_table_lookup(search->person_scores, question);
    double score = known ? *known : run_recall_score(search->run, question);
    if (isnan(score) && !search->stop) {
        run_send(search->run);
        if (search->person.score)
            score = search->person.score(problem->text, thought->text, search->person.payload);
        if (!isnan(score))
            run_remember_score(search->run, question, score);
        else if (search->person.score)
            fail(&search->stop, ERROR_CANCELLED, "the person stopped scoring");
        else
            fail(&search->stop, ERROR_STORE,
                 "--replay: the store has no person's score for a thought");
    }
    g_hash_table_insert(search->person_scores, g_steal_pointer(&question),
                        g_memdup2(&score, sizeof score));
    thought->score = score / 10;
    thought->score_is_exact = false;
    if (!isnan(score))
        thought_mark(thought, thought->status, "scored by a person");
}

static void ask_for_opinions(Contest *contest) {
    const Terms *terms = &contest->terms;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < contest->entrants->len; i++)
        if (entrant_at(contest, i)->needs_opinion)
            g_ptr_array_add(open, entrant_at(contest, i)->thought);
    bool is_needed = !terms->never_judges && contest->perfect < terms->places &&
                     open->len > (terms->always_scores ? 0 : terms->places - contest->perfect);
    for (guint i = 0; i < contest->entrants->len; i++)
        entrant_at(contest, i)->needs_opinion &= is_needed;
    for (guint i = 0; is_needed && terms->by == BY_PERSON && i < open->len; i++)
        ask_person(contest->search, contest->problem, open->pdata[i]);
    if (is_needed && terms->by != BY_PERSON)
        contest->evaluation = evaluate_answers(contest->search, contest->problem, open);
}

Future *contest_advance(Contest *contest) {
    Future *check = read_checks(contest);
    if (check)
        return check;
    if (!contest->has_asked)
        ask_for_opinions(contest);
    contest->has_asked = true;
    return contest->evaluation ? evaluation_next_future(contest->evaluation) : NULL;
}

static int best_first(const void *a, const void *b) {
    const Entrant *first = a;
    const Entrant *second = b;
    return first->outcome != second->outcome ? (int)second->outcome - (int)first->outcome
                                             : compare_scores(first->score, second->score);
}

GPtrArray *contest_winners(Contest *contest) {
    if (contest->evaluation)
        evaluation_finish(contest->evaluation);
    for (guint i = 0; i < contest->entrants->len; i++)
        if (entrant_at(contest, i)->needs_opinion)
            entrant_at(contest, i)->score = entrant_at(contest, i)->thought->score;
    g_array_sort(contest->entrants, best_first); // stable
    GPtrArray *winners = g_ptr_array_new();
    for (guint i = 0; i < contest->entrants->len; i++) {
        Entrant *entrant = entrant_at(contest, i);
        bool failing_may_win =
            entrant_at(contest, 0)->outcome == CHECK_FAILED &&
            !(contest->terms.is_strict && entrant->thought->status == THOUGHT_INVALID);
        if (winners->len < contest->terms.places &&
            (entrant->outcome != CHECK_FAILED || failing_may_win))
            g_ptr_array_add(winners, entrant->thought);
        else if (entrant->thought->status == THOUGHT_KEPT && entrant->thought->kind >= KIND_STEP)
            thought_mark(entrant->thought, THOUGHT_PRUNED, NULL);
    }
    return winners;
}

Thought *contest_hold(Search *search, const GPtrArray *thoughts, Terms terms) {
    terms.places = 1;
    g_autoptr(Contest) contest = contest_new(search, search->problem, thoughts, terms);
    for (Future *future; (future = contest_advance(contest));)
        run_wait_for_either(search->run, future, NULL);
    g_autoptr(GPtrArray) winners = contest_winners(contest);
    return winners->len ? winners->pdata[0] : NULL;
}

bool has_full_marks(const Search *search, const Thought *thought) {
    bool by_vote = search->spec.values[KEY_EVALUATE] == EVALUATE_VOTE;
    return !by_vote && !thought->score_is_exact && thought->score >= 1 &&
           thought->status != THOUGHT_INVALID;
}
