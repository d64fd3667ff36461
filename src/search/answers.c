#include "search/answers.h"

#include "base/text.h"
#include "check/exit_tripwire.h"

#include <math.h>

Check *answer_check(const Search *search, const Thought *answer) {
    return g_hash_table_lookup(search->answers.checks, answer);
}

// The answers for smaller slices that this one, or the draft that it reworks, was merged from.
static GStrv merged_answers(const Thought *answer) {
    const Thought *merge = answer;
    while (thought_parent(merge)->answer &&
           g_strcmp0(thought_parent(merge)->scope, merge->scope) == 0)
        merge = thought_parent(merge);
    g_autoptr(GHashTable) scopes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    for (guint i = 0; i < merge->parents->len; i++) {
        const Thought *part = merge->parents->pdata[i];
        if (!part->answer || !part->scope)
            return NULL;
        if (g_hash_table_add(scopes, part->scope))
            g_strv_builder_add(parts, part->answer);
    }
    return g_strv_builder_end(parts);
}

static bool judges_merges(const Search *search) {
    return search->task->rules->judges_merges;
}

Check *answer_start_check(Search *search, const Problem *problem, Thought *answer) {
    Check *check = answer_check(search, answer);
    if (check)
        return check;
    g_auto(GStrv) parts = judges_merges(search) ? merged_answers(answer) : NULL;
    check = check_start(search->calls, problem, answer, parts, NULL);
    g_hash_table_insert(search->answers.checks, answer, check);
    return check;
}

// A check that crashes fails every answer, and would pass for a bad model. Where standard error is
// ordinary feedback, only the same words for two answers suggest that.
static void tell_of_crash(Search *search, const Check *check) {
    if (!check->may_have_crashed || search->answers.has_told_of_crash)
        return;
    search->answers.has_told_of_crash = !check->command->any_exit_fails ||
                                        g_strcmp0(search->answers.last_crash, check->errors) == 0;
    g_free(search->answers.last_crash);
    search->answers.last_crash = g_strdup(check->errors);
    g_autofree char *warning = check_errors_warning(check, search->task);
    if (search->answers.has_told_of_crash)
        scheduler_notify(search->calls, NOTICE_COMMAND_ERRORS, warning);
}

const Check *answer_finish_check(Search *search, Thought *answer) {
    Check *check = answer_check(search, answer);
    g_autoptr(GError) error = NULL;
    bool is_news = check->running != NULL;
    check_wait(check, search->calls, search->task, &error);
    if (is_news && !error && search->task->kind->verify)
        search->task->kind->verify(search, check, &error);
    else if (is_news && !error)
        early_exit_look_in_answer(check, search->calls, search->problem, &error);
    if (is_news)
        tell_of_crash(search, check);
    search_note_error(search, error);
    thought_mark(answer, check->outcome == CHECK_FAILED ? THOUGHT_INVALID : answer->status,
                 check->feedback);
    answer->scores.check = check->score;
    answer->scores.is_cost = check->score_is_cost;
    if (check->outcome == CHECK_PASSED && !answer->scope && thought_has_check_score(answer) &&
        scores_compare(answer->scores, search->answers.best_scores) < 0)
        search->answers.best_scores = answer->scores;
    return check;
}

reckon_status answer_status(const Search *search, const Thought *answer) {
    return check_status(answer_check(search, answer), answer ? answer->answer : NULL,
                        search->problem);
}

bool passes_exact_check(const Search *search, const Thought *answer) {
    const Check *check = answer_check(search, answer);
    return check && check_status(check, answer->answer, check->evidence.problem) == RECKON_SOLVED;
}

char *check_report(const Check *check) {
    enum { HEAD = 600, TAIL = 2000 }; // characters; a test runner's summary comes last
    const char *said = check->feedback ? check->feedback : "";
    GString *text = g_string_new(check->outcome == CHECK_FAILED ? "It fails the check."
                                                                : "It passes the check.");
    if (!isnan(check->score))
        g_string_append_printf(text, " Its score is %.12g, and %s is better.", check->score,
                               check->score_is_cost ? "lower" : "higher");
    glong length = g_utf8_strlen(said, -1);
    if (length > HEAD + TAIL)
        g_string_append_printf(text, "\n%.*s\n[...]",
                               (int)(g_utf8_offset_to_pointer(said, HEAD) - said), said);
    g_string_append_printf(
        text, "\n%s", g_utf8_offset_to_pointer(said, length > HEAD + TAIL ? length - TAIL : 0));
    return g_strchomp(g_string_free(text, FALSE));
}

char *answer_feedback(const Search *search, const Thought *answer) {
    const Check *check = answer_check(search, answer);
    if (check && search->task->kind->feedback)
        return search->task->kind->feedback(check);
    if (!check || check->outcome != CHECK_FAILED)
        return NULL;
    return check->feedback ? g_strdup(check->feedback)
                           : prompt_text(search->problem, PROMPT_REJECTED);
}

char *draft_score(const Thought *draft) {
    double score = thought_shown_score(draft);
    return isnan(score) ? NULL : text_from_number(score);
}

void add_candidate(Search *search, Thought *answer, Check *check) {
    if (!check && (!answer_check(search, answer) || answer->scope || judges_merges(search)))
        check = check_start(search->calls, search->problem, answer, NULL, NULL);
    if (check)
        g_hash_table_insert(search->answers.checks, answer, check);
    answer->status = THOUGHT_KEPT;
    answer_finish_check(search, answer);
    g_ptr_array_add(search->answers.candidates, answer);
    if (!search_is_solved(search) && answer_status(search, answer) == RECKON_SOLVED)
        search->answers.solution = answer;
}

void answer_choose(Search *search, Thought *answer) {
    if (!answer)
        return;
    add_candidate(search, answer, NULL);
    search->answers.chosen = answer;
}

static bool is_better(const Search *search, const Thought *a, const Thought *b) {
    CheckOutcome first = check_rank(answer_check(search, a));
    CheckOutcome second = check_rank(answer_check(search, b));
    if (first != second)
        return first > second;
    // Vote shares from an earlier level do not compare with those of the last.
    bool a_lost = a->status == THOUGHT_PRUNED && !thought_has_check_score(a);
    bool b_lost = b->status == THOUGHT_PRUNED && !thought_has_check_score(b);
    return a_lost != b_lost ? b_lost : thought_compare(a, b) < 0;
}

Thought *answer_best(const Search *search) {
    if (search->answers.chosen && !search_is_solved(search))
        return search->answers.chosen;
    Thought *best = NULL;
    for (guint i = 0; i < search->answers.candidates->len; i++)
        if (!best || is_better(search, search->answers.candidates->pdata[i], best))
            best = search->answers.candidates->pdata[i];
    return best;
}

const char *search_working(const Search *search) {
    const Thought *answer = answer_best(search);
    return search->report.working ? search->report.working
                                  : (answer ? answer : graph_root(search->graph))->working;
}
