#include "task/grade.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/number.h"

#include <math.h>
#include <string.h>

static json_t *verdict(bool correct) {
    return json_pack("{sb}", "correct", correct);
}

static json_t *grade_by_rules(const Problem *problem, const char *answer, const char *label,
                              GError **error) {
    Case facts = problem_case(problem);
    return facts.rules && facts.rules->extras.grade
               ? facts.rules->extras.grade(&facts, answer, label, error)
               : NULL;
}

// As a spreadsheet in another locale writes them: 2,5 or 1 250.
static bool is_ambiguous_number(const char *label) {
    PATTERN(grouped,
            "^\\W{0,3}(\\d+[,.'\\s\\x{a0}\\x{202f}][\\d,.'\\s\\x{a0}\\x{202f}]*(?<=\\d))\\W{0,3}$");
    g_autofree char *digits = pattern_first(&grouped, label, 1);
    g_autofree char *number = digits ? number_whole(digits) : NULL;
    return digits && !number;
}

bool grade_accepts(const Problem *problem, const char *label, GError **error) {
    const Task *task = problem->task;
    if (!label || task->grade.argv)
        return true;
    if (task->reader.type == ANSWER_NUMBER && is_ambiguous_number(label))
        return fail(error, ERROR_USAGE,
                    "the label '%.60s' could be several numbers; write it like 1250.5", label);
    GError *fault = NULL;
    g_autoptr(json_t) grade = grade_by_rules(problem, NULL, label, &fault);
    g_autofree char *read = grade || fault ? NULL : answer_read(&task->reader, label);
    g_autofree char *shown = text_excerpt(label, 60);
    if (fault)
        g_propagate_error(error, fault);
    return grade || read ||
           (!fault && fail(error, ERROR_USAGE, "the label '%s' holds no answer of type %s", shown,
                           answer_type_names[task->reader.type]));
}

static bool equals(const AnswerReader *reader, const char *answer, const char *label) {
    g_autofree char *right = answer_read(reader, label);
    g_autofree char *right_key = right ? answer_key(reader, right) : NULL;
    g_autofree char *key = answer ? answer_key(reader, answer) : NULL;
    return key && g_strcmp0(key, right_key) == 0;
}

// Where an answer is one thing, a list gives the answers that are right.
static bool equals_label(const AnswerReader *reader, const char *answer, const char *label) {
    g_autoptr(json_t) list =
        reader->type <= ANSWER_CHOICE && *label == '[' ? json_loads(label, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *member = json_array_get(list, i);
        g_autofree char *number =
            reader->type == ANSWER_NUMBER ? json_to_text(member, JSON_REAL_PRECISION(15)) : NULL;
        const char *text = json_is_string(member) ? json_string_value(member) : number;
        if (text && equals(reader, answer, text))
            return true;
    }
    return equals(reader, answer, label);
}

Grading grade_start(CallScheduler *calls, const Problem *problem, const char *answer,
                    const char *label, const Check *known) {
    const Task *task = problem->task;
    if (task->grade.argv)
        return answer ? (Grading){NULL, check_start_grade(calls, problem, answer, label)}
                      : (Grading){verdict(false)};
    json_t *grade = grade_by_rules(problem, answer, label, NULL);
    if (grade)
        return (Grading){grade};
    // Rules that prove an answer right know better than a label, which is only one right answer.
    if (label && !(task->rules && task->rules->extras.may_prove_right))
        return (Grading){verdict(equals_label(&task->reader, answer, label))};
    if (!answer)
        return (Grading){verdict(false)};
    if (known && (known->outcome == CHECK_PASSED || known->outcome == CHECK_FAILED))
        return (Grading){verdict(known->outcome == CHECK_PASSED)};
    return (Grading){NULL, check_start(calls, problem, answer, NULL)};
}

json_t *grade_finish(Grading *grading, CallScheduler *calls, const Task *task, GPtrArray *warnings,
                     GError **error) {
    g_autoptr(Check) check = grading->check;
    if (!check)
        return grading->grade;
    if (!check_wait(check, calls, task, error))
        return NULL;
    json_t *grade = check->outcome == CHECK_ABSENT ? json_pack("{sn}", "correct")
                                                   : verdict(check->outcome == CHECK_PASSED);
    if (warnings && check->command == &task->grade && check->outcome == CHECK_FAILED &&
        check->errors) {
        g_autofree char *warning = check_errors_warning(check, task);
        g_ptr_array_add(warnings, g_strdup(warning));
        scheduler_notify(calls, NOTICE_COMMAND_ERRORS, warning);
    }
    if (check->command == &task->grade && !isnan(check->score))
        json_object_set_new(grade, "score", json_real(check->score));
    return grade;
}
