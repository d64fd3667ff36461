// What hindsight adds to an outcome, once the search is over.
#include "solve/outcome.h"

#include "check/grade.h"
#include "read/reply/cleanup.h"
#include "search/answers.h"

static void note_grade(Outcome *outcome) {
    static const char *const verdicts[] = {[GRADE_UNKNOWN] = "unknown", "wrong", "correct"};
    g_autoptr(GString) text = g_string_new(verdicts[outcome->grade.verdict]);
    for (const Metric *metric = outcome->grade.metrics; metric->name; metric++)
        g_string_append_printf(text, ", %s %g", metric->name, metric->value);
    g_ptr_array_add(outcome->notes, g_strconcat("grade: ", text->str, NULL));
}

// Whether an answer to the whole input, other than the result, is right.
// One that cannot be graded costs the run only a warning.
static bool has_right_candidate(const Search *search, CallScheduler *calls, const Label *label,
                                GPtrArray *warnings) {
    g_autoptr(GError) error = NULL;
    const Thought *result = answer_best(search);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) gradings = g_array_new(FALSE, FALSE, sizeof(Grading));
    if (result)
        g_hash_table_add(seen, result->answer);
    for (guint id = 0; id < search->graph->thoughts->len; id++) {
        const Thought *thought = search->graph->thoughts->pdata[id];
        if (!thought->answer || thought->scope || !g_hash_table_add(seen, thought->answer))
            continue;
        Grading grading =
            grade_start(calls, search->problem, thought, label, answer_check(search, thought));
        g_array_append_val(gradings, grading);
    }
    bool found = false;
    for (guint i = 0; i < gradings->len; i++) {
        Grade grade = grade_finish(&g_array_index(gradings, Grading, i), calls, search->task, NULL,
                                   error ? NULL : &error);
        found |= grade.verdict == GRADE_CORRECT;
    }
    if (error)
        g_ptr_array_add(warnings, g_strconcat("a candidate is ungraded: ", error->message, NULL));
    return found;
}

// Of working that is written out in one reply. 0 when it has no step.
static guint first_wrong_line(const RulesInput *facts, const char *text, const char *label) {
    g_auto(Items) items = prose_items(text, true);
    g_autofree char *state = g_strdup(facts->start);
    guint steps = 0;
    for (char **line = items.lines; *line && !prose_is_answer_line(*line); line++) {
        g_auto(Move) move = facts->rules->step(facts, state, *line);
        if (move.kind == MOVE_NONE)
            continue;
        steps++;
        if (move.kind == MOVE_ILLEGAL || !facts->rules->can_be_solved(move.state, label))
            return steps;
        g_free(state);
        state = g_steal_pointer(&move.state);
    }
    return steps ? steps + 1 : 0;
}

// The step after the deepest state that could still be solved, of those that the search went on
// from.
static guint first_wrong_level(const Graph *graph, const RulesInput *facts, const char *label) {
    guint step = 0;
    for (guint id = 1; id < graph->thoughts->len; id++) {
        const Thought *thought = graph->thoughts->pdata[id];
        const Thought *parent = thought_parent(thought);
        bool is_step =
            thought->state || (thought->kind == KIND_STEP && thought->status >= THOUGHT_INVALID);
        if (is_step && parent->state && parent->hops >= step &&
            facts->rules->can_be_solved(parent->state, label))
            step = parent->hops + 1;
    }
    return step;
}

// Of the answers that the result was built from, the round of the first whose error was never
// mended.
static guint first_wrong_round(const Search *search, const Thought *result) {
    g_autofree guint *rounds = g_new0(guint, result->id + 1);
    g_autofree guint *first_wrong = g_new0(guint, result->id + 1);
    for (guint id = 1; id <= result->id; id++) {
        const Thought *thought = search->graph->thoughts->pdata[id];
        for (guint i = 0; i < thought->parents->len; i++) {
            guint parent = ((Thought *)thought->parents->pdata[i])->id;
            rounds[id] = MAX(rounds[id], rounds[parent]);
            if (first_wrong[parent] && (!first_wrong[id] || first_wrong[parent] < first_wrong[id]))
                first_wrong[id] = first_wrong[parent];
        }
        rounds[id] += thought->answer != NULL;
        const Check *check = answer_check(search, thought);
        if (!check || check->outcome != CHECK_FAILED)
            first_wrong[id] = check ? 0 : first_wrong[id];
        else if (!first_wrong[id])
            first_wrong[id] = rounds[id];
    }
    return first_wrong[result->id];
}

// 0 where the rules cannot tell.
static guint first_wrong_step(const Search *search, const char *label) {
    RulesInput facts = problem_rules_input(search->problem);
    const Thought *result = answer_best(search);
    if (!facts.rules->can_be_solved)
        return facts.rules->name && !facts.rules->has_nodes && result
                   ? first_wrong_round(search, result)
                   : 0;
    if (!facts.rules->can_be_solved(facts.start, label))
        return 0;
    guint level = first_wrong_level(search->graph, &facts, label);
    return level || !result ? level : first_wrong_line(&facts, result->text, label);
}

void outcome_grade(Outcome *outcome, CallScheduler *calls, const Label *label) {
    const Search *search = outcome->search;
    GError *error = NULL;
    const Thought *result = answer_best(search);
    Grading grading = grade_start(calls, search->problem, result, label, outcome->check);
    outcome->grade = grade_finish(&grading, calls, search->task, outcome->warnings, &error);
    outcome_fail(outcome, error);
    if (outcome->grade.verdict == GRADE_NONE)
        return;
    note_grade(outcome);
    if (outcome->grade.verdict == GRADE_UNKNOWN)
        return;
    bool is_correct = outcome->grade.verdict == GRADE_CORRECT;
    outcome->any_correct =
        is_correct || has_right_candidate(search, calls, label, outcome->warnings);
    outcome->first_wrong_step = is_correct ? 0 : first_wrong_step(search, label->text);
}
