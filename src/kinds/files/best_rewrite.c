// Which rewrites have really passed, and which of them wins.
#include "kinds/files/score_noise.h"
#include "kinds/files/workspace.h"
#include "search/answers.h"
#include "search/confirm_winner.h"

#include <math.h>

typedef struct {
    Final final;
    double *start_scores; // by the id of a finalist: the start's score, as measured beside it
    guint looks_at_start;
    guint lost_in_noise; // rewrites whose gain was no more than that
} Contest;

// Of the rewrites with a score, only the finalists have their files looked into.
void files_verify(Search *search, Check *check, GError **error) {
    const ProjectWorkspace *workspace = search->problem->state;
    check->may_have_crashed = false; // builds and test runners write to standard error
    check_hold_to_start(check, workspace ? workspace->start : NULL);
    if (check->outcome == CHECK_PASSED && isnan(check->score))
        fail_hollow_pass(check, search->calls, search->problem, error);
}

// A rewrite counts once it is checked, whether or not a strategy that was stopped got to it.
static GPtrArray *contenders(Search *search) {
    GPtrArray *checked = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < search->graph->thoughts->len; id++) {
        Thought *thought = search->graph->thoughts->pdata[id];
        const Check *check = answer_check(search, thought);
        if (check && check->running && search->stop &&
            scheduler_is_ready(search->calls, check->running))
            answer_finish_check(search, thought);
        if (check && check->outcome != CHECK_UNFINISHED &&
            (g_hash_table_add(seen, thought->answer) || thought == search->answers.chosen))
            g_ptr_array_add(checked, thought);
    }
    return checked;
}

// From a score to a number of which more is better, and back.
static double upright(const Check *check, double score) {
    return check->score_is_cost ? -score : score;
}

// A run that has no score to compare is the worst.
static void add_measurement(Measurements *all, const Check *check, const Check *first) {
    all->values[all->count++] = check->outcome < first->outcome || isnan(check->score)
                                    ? -INFINITY
                                    : upright(check, check->score);
}

// Confirms a rewrite that only its score puts before the start. The two take turns, so that a drift
// in the machine's speed favours neither.
static bool measure(Contest *contest, Thought *thought) {
    Final *final = &contest->final;
    const Check *start = final->start;
    Check *check = answer_check(final->search, thought);
    Measurements before = {0};
    Measurements after = {0};
    add_measurement(&before, start, start);
    add_measurement(&after, check, check);
    Gain gain = GAIN_UNDECIDED;
    while (gain == GAIN_UNDECIDED) {
        g_autoptr(Check) rewritten = final_look_again(final, thought, after.count);
        if (!rewritten)
            break;
        check_hold_to_start(rewritten, start);
        if (rewritten->outcome < check->outcome) {
            final_go_by(final, thought, g_steal_pointer(&rewritten));
            return false;
        }
        add_measurement(&after, rewritten, check);
        g_autoptr(Check) original =
            final_look_again(final, &(Thought){.answer = ""}, ++contest->looks_at_start);
        if (!original)
            break;
        add_measurement(&before, original, start);
        gain = gain_judge(&before, &after, contest->lost_in_noise > 0);
    }
    if (gain == GAIN_NOISE) {
        contest->lost_in_noise++;
        thought_mark(thought, THOUGHT_PRUNED, "measured again, it was no better than the start");
        return false;
    }
    if (gain == GAIN_UNDECIDED && !gain_is_plain(&before, &after))
        final_leave_unconfirmed(final, thought, false);
    thought->scores.check = check->score = upright(check, measurements_median(&after));
    contest->start_scores[thought->id] = upright(start, measurements_median(&before));
    return true;
}

// A rewrite can print a score and exit. The search has asked this of those that have no score.
static bool ends_its_check(Final *final, Thought *thought) {
    Search *search = final->search;
    Check *check = answer_check(search, thought);
    if (check->outcome != CHECK_PASSED || isnan(check->score))
        return false;
    fail_hollow_pass(check, final->calls, search->problem, &final->cut);
    return answer_finish_check(search, thought)->outcome == CHECK_FAILED;
}

static bool confirm(Final *final, Thought *thought) {
    Contest *contest = (Contest *) final;
    const Check *start = final->start;
    bool score_decides =
        !isnan(start->score) && start->outcome == answer_check(final->search, thought)->outcome;
    contest->start_scores[thought->id] = start->score;
    if (ends_its_check(final, thought))
        return false;
    return score_decides ? measure(contest, thought) : final_recheck(final, thought);
}

// The commonest cause is a check that reads an installed copy of the code.
static void warn_if_blind(Search *search, const GPtrArray *checked, const Check *start) {
    enum { FEWEST = 3 };
    for (guint i = 0; i < checked->len; i++) {
        const Check *check = answer_check(search, checked->pdata[i]);
        if (check_compare(check, start) != 0 || g_strcmp0(check->feedback, start->feedback) != 0)
            return;
    }
    if (checked->len >= FEWEST)
        json_append_printf(search->report.warnings,
                           "the check said the same of every candidate as of the start; "
                           "make sure that it runs these files, and can run at all");
}

void files_end_run(Search *search, CallScheduler *calls) {
    const ProjectWorkspace *workspace = search->problem->state;
    if (!workspace->start)
        return;
    g_autoptr(GPtrArray) all = contenders(search);
    g_autofree double *start_scores = g_new(double, search->graph->thoughts->len);
    // Where the check passed already and has no score, any change that still passes beats the
    // start.
    Check to_beat = *workspace->start;
    bool passed_before = to_beat.outcome == CHECK_PASSED && isnan(to_beat.score);
    to_beat.outcome = passed_before ? CHECK_UNFINISHED : to_beat.outcome;
    for (guint i = 0; i < all->len; i++)
        answer_check(search, all->pdata[i])->evidence.passed_before = passed_before;
    Contest contest = {{search, calls, all, confirm, &to_beat, workspace->check_seconds},
                       start_scores};
    const Thought *winner = final_run(&contest.final);
    if (winner) {
        workspace->start->score = start_scores[winner->id];
        if (passed_before)
            json_append_printf(search->report.notes,
                               "the check passed before this change too, so it "
                               "does not show that the change does what you asked");
    } else if (search->graph->thoughts->len > 1) {
        json_append_printf(search->report.notes,
                           "no candidate was better than the files as they are%s",
                           contest.lost_in_noise ? ", by more than the noise in the score" : "");
        attempts_tell(search, workspace->start);
        warn_if_blind(search, all, workspace->start);
    }
}
