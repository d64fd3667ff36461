#include "task/problem.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

Problem *problem_new(const Task *task) {
    Problem *problem = g_new0(Problem, 1);
    problem->task = task;
    problem->fields = json_object();
    return problem;
}

void problem_free(Problem *problem) {
    if (!problem)
        return;
    json_decref(problem->fields);
    g_free(problem->text);
    g_free(problem->start);
    g_free(problem);
}

static int field_index(const Task *task, const char *name) {
    return text_index(name, (const char *const *)task->fields);
}

// Other keys are ignored, so that a row of a data set can be passed as it is.
static bool set_from_object(Problem *problem, const char *text, GError **error) {
    json_error_t fault;
    g_autoptr(json_t) object = json_loads(text, 0, &fault);
    if (!json_is_object(object)) {
        g_autofree char *fields = g_strjoinv(", ", problem->task->fields);
        return fail(error, ERROR_USAGE,
                    "task %s takes several fields (%s): give a JSON object, or each with --field "
                    "NAME=TEXT (as JSON, line %d: %s)",
                    problem->task->name, fields, object ? 1 : fault.line,
                    object ? "this is a list" : fault.text);
    }
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        g_autofree char *spelt = json_is_string(value)
                                     ? g_strdup(json_string_value(value))
                                     : json_to_text(value, JSON_REAL_PRECISION(15));
        if (field_index(problem->task, key) >= 0 && !problem_set(problem, key, spelt, error))
            return false;
    }
    return true;
}

bool problem_set(Problem *problem, const char *field, const char *text, GError **error) {
    const Task *task = problem->task;
    const char *invalid = NULL;
    if (strlen(text) > LIMIT_INPUT_BYTES)
        return fail(error, ERROR_USAGE, "the input is larger than the limit of %d MiB",
                    LIMIT_INPUT_BYTES >> 20);
    if (!g_utf8_validate(text, -1, &invalid))
        return fail(error, ERROR_USAGE, "the input is not UTF-8 text, from byte %td",
                    invalid - text + 1);
    if (g_str_has_prefix(text, "\ufeff"))
        text += strlen("\ufeff");
    if (!field && task->fields[1])
        return set_from_object(problem, text, error);
    int index = field ? field_index(task, field) : 0;
    if (index < 0)
        return fail_unknown(error, "input field", field, (const char *const *)task->fields);
    g_autoptr(GString) value = g_string_sized_new(strlen(text));
    for (const char *at = text + strspn(text, "\r\n"); *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(value, *at);
    json_object_set_new(problem->fields, task->fields[index], json_string(g_strchomp(value->str)));
    return true;
}

bool problem_finish(Problem *problem, GError **error) {
    const Task *task = problem->task;
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **field = task->fields; *field; field++) {
        const char *value = json_text_at(problem->fields, *field);
        if (!task->fields[1] && text_is_blank(value))
            return fail(error, ERROR_USAGE, "the input is empty");
        if (!value)
            return fail(error, ERROR_USAGE, "the input lacks the field '%s'", *field);
        if (task->fields[1])
            g_string_append_printf(text, "%s%s: ", text->len ? "\n" : "", *field);
        g_string_append(text, value);
    }
    g_free(problem->text);
    problem->text = g_string_free(g_steal_pointer(&text), FALSE);
    g_clear_pointer(&problem->start, g_free);
    return !task->rules || (problem->start = task->rules->start(problem->text, error));
}

json_t *problem_as_json(const Problem *problem) {
    char **fields = problem->task->fields;
    return fields[1] ? problem->fields : json_object_get(problem->fields, fields[0]);
}
