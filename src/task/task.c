#include "task/task.h"

#include "base/pattern.h"
#include "base/text.h"

bool task_has_check(const Task *task) {
    return (task->rules && task->rules->judge) || task->check.argv || task->checker.passes ||
           task->language || task->schema || task_domain(task);
}

bool task_has_exact_check(const Task *task) {
    return task->goal == GOAL_PASS &&
           ((task->rules && task->rules->extras.may_prove_right) || task->check.argv ||
            task->checker.passes || (task->language && task->language->proof));
}

bool task_has_grader(const Task *task) {
    return task->grade.argv || task->grader.passes;
}

bool task_has_steps(const Task *task) {
    return task->rules && (task->rules->step || task->rules->domain);
}

const Domain *task_domain(const Task *task) {
    return task->rules ? task->rules->domain : NULL;
}

PromptId task_prompt(const Task *task, const char *name) {
    int id = text_index(name, task->prompt_names);
    g_assert(id >= 0);
    return id;
}

GStrv task_field_names(const Task *task) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_addv(names, (const char **)task->fields);
    for (char **name = task->optional; *name; name++)
        if (text_index(*name, (const char *const *)task->fields) < 0)
            g_strv_builder_add(names, *name);
    return g_strv_builder_end(names);
}

const char *task_find_field(const Task *task, const char *name) {
    PATTERN(ending, "(?i)(?:s|[ _-]?\\d+)$");
    int index = text_index(name, (const char *const *)task->fields);
    if (index >= 0)
        return task->fields[index];
    if ((index = text_index(name, (const char *const *)task->optional)) >= 0)
        return task->optional[index];
    g_autofree char *stem = g_utf8_make_valid(name, -1);
    pattern_replace(&ending, &stem, "");
    return task->repeated && g_ascii_strcasecmp(stem, task->repeated) == 0 ? task->repeated : NULL;
}
