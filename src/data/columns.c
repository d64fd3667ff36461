#include "data/columns.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

static bool choose(Columns *columns, const char *choice, GError **error) {
    const Task *task = columns->task;
    const char *equals = strchr(choice, '=');
    g_autofree char *name = equals ? g_strndup(choice, (gsize)(equals - choice)) : NULL;
    const char *field = name ? task_find_field(task, name) : task->input.required[0];
    g_auto(GStrv) fields = task_field_names(task);
    if (!field)
        return fail_unknown(error, "input field", name, (const char *const *)fields);
    if (!equals && task->input.required[1])
        return fail(error, ERROR_USAGE, "task %s has several fields: give --input-column %s=%s",
                    task->name, field, choice);
    bool takes_several = field == task->input.repeated || task->input.question_field;
    if (!takes_several || !json_object_get(columns->chosen, field))
        json_object_set_new(columns->chosen, field, json_array());
    json_append_printf(json_object_get(columns->chosen, field), "%s", equals ? equals + 1 : choice);
    return true;
}

bool columns_init(Columns *columns, const Task *task, const GPtrArray *inputs, const char *label,
                  GError **error) {
    bool rules_can_grade = task->rules->may_prove_right && !task_has_grader(task);
    bool wants_none = g_strcmp0(label, "none") == 0;
    *columns = (Columns){task, json_object(), label ? label : task->input.label};
    columns->guesses_label = !columns->label && (task->checks.grade_function.passes ||
                                                 (!task_has_check(task) && !task_has_grader(task)));
    columns->label = wants_none ? NULL : columns->label;
    columns->needs_label = columns->label && (label || !(rules_can_grade || task->kind->grade));
    for (guint i = 0; inputs && i < inputs->len; i++)
        if (!choose(columns, inputs->pdata[i], error))
            return false;
    return true;
}

void columns_clear(Columns *columns) {
    json_decref(columns->chosen);
}

bool columns_take_whole_row(const Columns *columns) {
    const TaskInput *input = &columns->task->input;
    return input->question_field && !json_object_get(columns->chosen, input->required[0]);
}

// What is left of a name without its letter case, spaces and dashes.
static char *plain_name(const char *name) {
    g_autofree char *valid = g_str_is_ascii(name) ? NULL : g_utf8_make_valid(name, -1);
    g_autofree char *normal = valid ? g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE) : NULL;
    char *plain = normal ? g_utf8_casefold(normal, -1) : g_ascii_strdown(name, -1);
    char *to = plain;
    for (const char *from = plain; *from; from++)
        if (!strchr(" \t\r\n_-", *from))
            *to++ = *from;
    *to = '\0';
    return plain;
}

typedef struct {
    GPtrArray *names; // plain
    Layout layout;
} Matching;

// Returns the column, or -1. Where `must_be_one`, a second with that name is a fault.
static int find_column(Matching *matching, const char *name, bool must_be_one) {
    g_autofree char *wanted = plain_name(name);
    int found = -1;
    for (guint i = 0; i < matching->names->len; i++) {
        if (strcmp(matching->names->pdata[i], wanted) != 0)
            continue;
        if (found >= 0 && must_be_one)
            matching->layout.doubled = name;
        found = found < 0 ? (int)i : found;
    }
    return found;
}

static bool give_field(Matching *matching, int column, const char *field) {
    if (column >= 0)
        matching->layout.fields[column] = field;
    matching->layout.matches += column >= 0;
    return column >= 0;
}

// A task's only field may also be called "input", or lack or have a plural's s.
static bool find_by_other_name(Matching *matching, const char *field) {
    g_autofree char *other = g_str_has_suffix(field, "s") ? g_strndup(field, strlen(field) - 1)
                                                          : g_strconcat(field, "s", NULL);
    return give_field(matching, find_column(matching, other, false), field) ||
           give_field(matching, find_column(matching, "input", false), field);
}

static void find_field(Matching *matching, const Columns *columns, const char *field,
                       bool is_required) {
    const Task *task = columns->task;
    const json_t *chosen = json_object_get(columns->chosen, field);
    Layout *layout = &matching->layout;
    guint before = layout->matches;
    for (size_t i = 0; i < json_array_size(chosen); i++) {
        const char *name = json_string_value(json_array_get(chosen, i));
        if (!give_field(matching, find_column(matching, name, true), field) && !layout->missing)
            layout->missing = name;
    }
    for (guint i = 0; !chosen && field == task->input.repeated && i < matching->names->len; i++)
        if (task_find_field(task, matching->names->pdata[i]) == field)
            give_field(matching, (int)i, field);
    if (chosen || layout->matches > before ||
        give_field(matching, find_column(matching, field, true), field) || !is_required)
        return;
    if ((task->input.required[1] || !find_by_other_name(matching, field)) && !layout->missing)
        layout->missing = field;
}

static void find_label(Matching *matching, const Columns *columns) {
    static const char *const usual[] = {"label", "answer", NULL};
    Layout *layout = &matching->layout;
    layout->label = columns->label ? find_column(matching, columns->label, true) : -1;
    for (const char *const *name = usual; columns->guesses_label && layout->label < 0 && *name;
         name++) {
        int column = find_column(matching, *name, true);
        layout->label = column >= 0 && layout->fields[column] ? -1 : column;
    }
    layout->matches += layout->label >= 0;
    if (layout->label >= 0 && layout->fields[layout->label])
        layout->doubled = columns->label;
    if (layout->label < 0 && columns->needs_label && !layout->missing)
        layout->missing = columns->label;
}

// A question about the whole row is shown every column but the label's.
static void join_columns(Layout *layout, const Columns *columns, const GPtrArray *names) {
    const char *field = columns->task->input.required[0];
    guint count = 0;
    for (guint i = 0; i < layout->width; i++) {
        if (columns_take_whole_row(columns) && !layout->fields[i] && (int)i != layout->label)
            layout->fields[i] = field;
        count += layout->fields[i] == field;
    }
    layout->joined = count > 1 ? names : NULL;
    if (!count && !layout->missing)
        layout->missing = field;
}

Layout layout_by_names(const Columns *columns, const GPtrArray *names) {
    g_autoptr(GPtrArray) plain = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(plain, plain_name(names->pdata[i]));
    Matching matching = {plain, {g_new0(const char *, names->len + 1), .width = names->len}};
    for (char **field = columns->task->input.required; *field; field++)
        if (!columns_take_whole_row(columns))
            find_field(&matching, columns, *field, true);
    for (char **field = columns->task->input.optional; *field; field++)
        if (task_find_field(columns->task, *field) == *field &&
            g_strcmp0(*field, columns->task->input.question_field) != 0)
            find_field(&matching, columns, *field, false);
    find_label(&matching, columns);
    if (columns->task->input.question_field)
        join_columns(&matching.layout, columns, names);
    int id = find_column(&matching, "id", false);
    matching.layout.id = id >= 0 ? id : find_column(&matching, "task_id", false);
    return matching.layout;
}

Layout layout_by_position(const Columns *columns, guint width) {
    char *const *fields = columns->task->input.required;
    guint count = g_strv_length((char **)fields);
    Layout layout = {g_new0(const char *, width + 1), -1, -1, width};
    for (guint i = 0; i < MIN(width, count); i++)
        layout.fields[i] = fields[i];
    if (width > count && (columns->label || columns->guesses_label))
        layout.label = (int)count;
    layout.missing = width < count ? fields[width] : NULL;
    return layout;
}

bool layout_check(const Layout *layout, const Columns *columns, const GPtrArray *names,
                  GError **error) {
    enum { MOST_LISTED = 30, NAME_CHARACTERS = 40 };
    if (layout->doubled && layout->label >= 0 && layout->fields[layout->label])
        return fail(error, ERROR_USAGE,
                    "the column '%s' is both an input and the label, which the model must not see",
                    layout->doubled);
    if (layout->doubled)
        return fail(error, ERROR_USAGE, "two columns are called '%s'; rename one", layout->doubled);
    if (!layout->missing)
        return true;
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; names && i < MIN(names->len, MOST_LISTED); i++) {
        g_autofree char *name = text_excerpt(names->pdata[i], NAME_CHARACTERS);
        g_string_append_printf(found, "%s'%s'", i ? ", " : "", name);
    }
    return fail(error, ERROR_USAGE, "there is no column '%s'; found %s. Choose one with %s",
                layout->missing, found->len ? found->str : "no names",
                layout->missing == columns->label ? "--label-column NAME, or none"
                                                  : "--input-column [FIELD=]NAME");
}

void layout_clear(Layout *layout) {
    g_free((void *)layout->fields);
}
