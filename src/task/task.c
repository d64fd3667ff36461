#include "base/pattern.h"
#include "base/text.h"
#include "task/kind.h"

void task_set_kind(Task *task, const TaskKind *kind, void *state) {
    if (task->state)
        task->kind->free_task_state(task->state);
    task->kind = kind;
    task->state = state;
}

void task_set_rules(Task *task, const Rules *rules) {
    static const Rules none;
    if (task->rules && task->rules->free)
        task->rules->free((Rules *)task->rules);
    task->rules = task->answer.reader.rules = rules ? rules : &none;
}

bool task_has_check(const Task *task) {
    return task->rules->judge || task->kind->check || task->answer.schema ||
           task_has_users_check(task);
}

bool task_has_exact_check(const Task *task) {
    return task->scoring.goal == GOAL_PASS &&
           (task->rules->may_prove_right || task->kind->proof_field || task_has_users_check(task));
}

bool task_has_users_check(const Task *task) {
    return task->checks.command.argv || task->checks.function.passes;
}

bool task_has_grader(const Task *task) {
    return task->checks.grade_command.argv || task->checks.grade_function.passes;
}

bool task_has_steps(const Task *task) {
    return task->rules->step || task->rules->journalled_steps;
}

PromptId task_prompt(const Task *task, const char *name) {
    int id = text_index(name, task->prompts.names);
    g_assert(id >= 0);
    return id;
}

GStrv task_field_names(const Task *task) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (task->input.question_field)
        g_strv_builder_add(names, task->input.question_field);
    g_strv_builder_addv(names, (const char **)task->input.required);
    for (char **name = task->input.optional; *name; name++)
        if (text_index(*name, (const char *const *)task->input.required) < 0 &&
            g_strcmp0(*name, task->input.question_field) != 0)
            g_strv_builder_add(names, *name);
    return g_strv_builder_end(names);
}

char *task_input_schema(const Task *task) {
    g_auto(GStrv) names = task_field_names(task);
    json_t *properties = json_object();
    json_t *required = json_array();
    g_autoptr(json_t) schema =
        json_pack("{sssoso}", "type", "object", "properties", properties, "required", required);
    for (char **name = names; *name; name++) {
        if (json_object_get(task->input.fixed, *name))
            continue;
        json_object_set_new(properties, *name,
                            g_strcmp0(*name, task->input.repeated) == 0
                                ? json_pack("{sss{ss}}", "type", "array", "items", "type", "string")
                                : json_pack("{ss}", "type", "string"));
        if (g_strv_contains((const char *const *)task->input.required, *name))
            json_array_append_new(required, json_string(*name));
    }
    return json_to_text(schema, 0);
}

const char *task_find_field(const Task *task, const char *name) {
    PATTERN(ending, "(?i)(?:s|[ _-]?\\d+)$");
    int index = text_index(name, (const char *const *)task->input.required);
    if (index >= 0)
        return task->input.required[index];
    if ((index = text_index(name, (const char *const *)task->input.optional)) >= 0)
        return task->input.optional[index];
    g_autofree char *stem = g_utf8_make_valid(name, -1);
    pattern_replace(&ending, &stem, "");
    return task->input.repeated && g_ascii_strcasecmp(stem, task->input.repeated) == 0
               ? task->input.repeated
               : NULL;
}
