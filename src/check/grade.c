#include "check/grade.h"

#include "rules/node.h"

#include <math.h>

static Grade verdict(bool is_correct) {
    return (Grade){is_correct ? GRADE_CORRECT : GRADE_WRONG};
}

static Grade grade_by_rules(const Problem *problem, const char *answer, const char *label,
                            GError **error) {
    RulesInput facts = problem_rules_input(problem);
    return facts.rules->grade ? facts.rules->grade(&facts, answer, label, error) : (Grade){0};
}

bool grade_prepare(const Problem *problem, Label *label, GError **error) {
    g_clear_pointer(&label->right, right_answers_free);
    if (!label->text || task_has_grader(problem->task))
        return true;
    const TaskKind *kind = problem->task->kind;
    if (kind->grade)
        return !kind->check_label || kind->check_label(problem, label->text, error);
    GError *cause = NULL;
    Grade grade = grade_by_rules(problem, NULL, label->text, &cause);
    if (cause)
        g_propagate_error(error, cause);
    else if (grade.verdict == GRADE_NONE)
        label->right = label_read(&problem->reader, label, error);
    return grade.verdict != GRADE_NONE || label->right;
}

Grading grade_start(CallScheduler *calls, const Problem *problem, const Thought *thought,
                    const Label *label, const Check *known) {
    const Task *task = problem->task;
    const char *answer = reported_answer(thought);
    if (task_has_grader(task) || (task->kind->grade && label->text))
        return answer ? (Grading){.check = check_start_grade(calls, problem, answer, label->text)}
                      : (Grading){verdict(false)};
    Grade grade = grade_by_rules(problem, answer, label->text, NULL);
    if (grade.verdict != GRADE_NONE)
        return (Grading){grade};
    // Rules that prove an answer right know better than a label, which is only one right answer.
    if (label->right && !task->rules->may_prove_right)
        return (Grading){
            verdict(right_answers_allow(label->right, answer, thought ? thought->text : NULL))};
    if (!answer)
        return (Grading){verdict(false)};
    if (known && (known->outcome == CHECK_PASSED || known->outcome == CHECK_FAILED))
        return (Grading){{known->outcome == CHECK_PASSED ? GRADE_CORRECT : GRADE_WRONG,
                          .timed_out = known->timed_out,
                          .may_have_crashed = known->may_have_crashed}};
    return (Grading){.check = check_start(calls, problem, thought, NULL, NULL)};
}

Grade grade_finish(Grading *grading, CallScheduler *calls, const Task *task, GPtrArray *warnings,
                   GError **error) {
    g_autoptr(Check) check = grading->check;
    if (!check)
        return grading->grade;
    if (!check_wait(check, calls, task, error))
        return (Grade){GRADE_NONE};
    Grade grade = check->outcome == CHECK_ABSENT ? (Grade){GRADE_UNKNOWN}
                                                 : verdict(check->outcome == CHECK_PASSED);
    grade.timed_out = check->timed_out;
    grade.may_have_crashed = check->may_have_crashed;
    if (warnings && check->command == &task->checks.grade_command &&
        check->outcome == CHECK_FAILED && check->errors) {
        g_autofree char *warning = check_errors_warning(check, task);
        g_ptr_array_add(warnings, g_strdup(warning));
        scheduler_notify(calls, NOTICE_COMMAND_ERRORS, warning);
    }
    if (check->command == &task->checks.grade_command && isfinite(check->score))
        grade.metrics[0] = (Metric){"score", check->score};
    return grade;
}
