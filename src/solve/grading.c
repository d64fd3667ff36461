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

// With no label, and under rules that know better than one, a grade is only the check's verdict.
// That must then be exact, and a pass by a command of the user's also needs the search's closer
// look.
static bool are_grades_sure(const Problem *problem, const Label *label) {
    const Task *task = problem->task;
    return task_has_grader(task) || (label->text && !task->rules->may_prove_right) ||
           (problem->has_exact_check && !task_has_users_check(task));
}

static bool has_whole_answer(const Thought *thought) {
    return thought->answer && !thought->scope;
}

// Grades every answer to the whole input, and returns whether any is right. Equal answers share a
// grade that takes a check; a label is compared with each, as it may need a unit from the text.
static bool grade_candidates(Outcome *outcome, CallScheduler *calls, const Label *label,
                             GError **error) {
    const Search *search = outcome->search;
    const GPtrArray *thoughts = search->graph->thoughts;
    const Thought *result = outcome->answer;
    bool is_compared = label->right && !search->task->rules->may_prove_right;
    g_autofree Grading *gradings = g_new0(Grading, thoughts->len);
    g_autofree Grading **sources = g_new0(Grading *, thoughts->len);
    g_autoptr(GHashTable) by_answer = g_hash_table_new(g_str_hash, g_str_equal);
    if (result) {
        gradings[result->id].grade = outcome->grade;
        sources[result->id] = &gradings[result->id];
        g_hash_table_insert(by_answer, result->answer, sources[result->id]);
    }
    for (guint id = 0; id < thoughts->len; id++) {
        const Thought *thought = thoughts->pdata[id];
        if (!has_whole_answer(thought) || thought == result ||
            (!is_compared && (sources[id] = g_hash_table_lookup(by_answer, thought->answer))))
            continue;
        gradings[id] =
            grade_start(calls, search->problem, thought, label, answer_check(search, thought));
        g_hash_table_insert(by_answer, thought->answer, sources[id] = &gradings[id]);
    }
    bool found = false;
    for (guint id = 0; id < thoughts->len; id++) {
        gradings[id].grade =
            grade_finish(&gradings[id], calls, search->task, NULL, *error ? NULL : error);
        found |= gradings[id].grade.verdict == GRADE_CORRECT;
    }
    outcome->grades = g_new0(GradeVerdict, thoughts->len);
    for (guint id = 0; are_grades_sure(search->problem, label) && id < thoughts->len; id++) {
        const Grade *grade = sources[id] ? &sources[id]->grade : NULL;
        if (grade && grade->verdict != GRADE_UNKNOWN && !grade->timed_out &&
            (found || !grade->may_have_crashed))
            outcome->grades[id] = grade->verdict;
    }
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

void outcome_grade(Outcome *outcome, CallScheduler *calls, const Label *label, bool is_stored) {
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
    g_autoptr(GError) ungraded = NULL;
    outcome->any_correct =
        (is_correct && !is_stored) || grade_candidates(outcome, calls, label, &ungraded);
    if (ungraded && !is_correct) // it costs the run only a warning
        g_ptr_array_add(outcome->warnings,
                        g_strconcat("a candidate is ungraded: ", ungraded->message, NULL));
    outcome->first_wrong_step = is_correct ? 0 : first_wrong_step(search, label->text);
}
