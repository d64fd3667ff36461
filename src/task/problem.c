#include "task/problem.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/url.h"
#include "task/kind.h"

#include <string.h>

Problem *problem_new(const Task *task) {
    Problem *problem = g_new0(Problem, 1);
    problem->task = task;
    problem->fields = json_object();
    problem->typed = json_object();
    problem->unread_files = g_array_new(FALSE, FALSE, sizeof(UnreadFile));
    problem->texts = g_ptr_array_new_with_free_func((GDestroyNotify)input_text_free);
    return problem;
}

void problem_set_state(Problem *problem, void *state, GDestroyNotify free_state) {
    if (problem->state)
        problem->free_state(problem->state);
    problem->state = state;
    problem->free_state = free_state;
}

void problem_free(Problem *problem) {
    if (!problem)
        return;
    json_decref(problem->fields);
    json_decref(problem->typed);
    for (guint i = 0; i < problem->unread_files->len; i++) {
        g_free(g_array_index(problem->unread_files, UnreadFile, i).name);
        g_free(g_array_index(problem->unread_files, UnreadFile, i).reason);
    }
    g_array_unref(problem->unread_files);
    json_decref(problem->shown);
    problem_set_state(problem, NULL, NULL);
    choice_options_clear(&problem->options);
    g_ptr_array_unref(problem->texts);
    g_free(problem->text);
    g_free(problem->start);
    g_free(problem->password);
    g_free(problem);
}

static bool set_from_json(Problem *problem, const char *field, const json_t *value,
                          GError **error) {
    if (json_is_array(value) &&
        task_find_field(problem->task, field) == problem->task->input.repeated) {
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!set_from_json(problem, field, json_array_get(value, i), error))
                return false;
        return true;
    }
    if (json_is_null(value))
        return true;
    if (json_is_string(value) && !json_marked_number(value))
        return problem_set(problem, field, json_string_value(value), error);
    g_autofree char *spelt = json_to_exact_text(value, JSON_REAL_PRECISION(15));
    if (!problem_set(problem, field, spelt, error))
        return false;
    json_object_set(problem->typed, task_find_field(problem->task, field), (json_t *)value);
    return true;
}

static bool names_field(json_t *object, const char *field) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (field && g_ascii_strcasecmp(key, field) == 0)
            return true;
    }
    return false;
}

// Whether the key is short for an optional field that the object lacks, or is its plural.
static bool is_misspelt(const Task *task, json_t *object, const char *key) {
    enum { SHORTEST = 3 };
    size_t length = strlen(key) - g_str_has_suffix(key, "s");
    for (char **field = task->input.optional; *field && length >= SHORTEST; field++)
        if (g_ascii_strncasecmp(key, *field, length) == 0 && !names_field(object, *field))
            return true;
    return false;
}

// Other keys are ignored, so that a row of a data set can be passed as it is.
bool problem_set_object(Problem *problem, json_t *object, GError **error) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        bool is_meant =
            task_find_field(problem->task, key) || is_misspelt(problem->task, object, key);
        if (is_meant && !set_from_json(problem, key, value, error))
            return false;
    }
    return true;
}

bool problem_set_json(Problem *problem, const char *text, GError **error) {
    const Task *task = problem->task;
    if (json_has_more_values(text, strlen(text), LIMIT_INPUT_VALUES))
        return problem_set(problem, NULL, text, error);
    json_error_t syntax;
    g_autofree char *marked = json_mark_numbers(text, true);
    g_autoptr(json_t) json = json_loads(marked, JSON_DECODE_ANY, &syntax);
    if (!json)
        return fail(error, ERROR_USAGE, "the input is not JSON: %s", syntax.text);
    if (json_is_object(json) &&
        (task->input.required[1] || names_field(json, task->input.required[0])))
        return problem_set_object(problem, json, error);
    return task->input.required[1] ? problem_set(problem, NULL, text, error)
                                   : set_from_json(problem, task->input.required[0], json, error);
}

static bool set_whole(Problem *problem, const char *given, GError **error) {
    const char *text = text_after_bom(given);
    const Task *task = problem->task;
    bool is_single = !task->input.required[1] && !task->input.repeated;
    json_error_t syntax = {0};
    bool may_be_json = (!is_single || task->input.optional[0] || task->input.label) &&
                       strchr("[{", text[strspn(text, " \t\r\n")]);
    bool is_huge = may_be_json && json_has_more_values(text, strlen(text), LIMIT_INPUT_VALUES);
    if (is_huge && !is_single)
        return fail(error, ERROR_USAGE,
                    "the input has more than the limit of %d JSON values; give long lists as text",
                    LIMIT_INPUT_VALUES);
    g_autoptr(json_t) json =
        is_huge || (is_single && !may_be_json) ? NULL : json_loads(text, 0, &syntax);
    bool is_row = names_field(json, task->input.required[0]) &&
                  (task->input.optional[0] || names_field(json, task->input.label));
    if (is_single && !is_row)
        return problem_set(problem, task->input.required[0], given, error);
    if (json_is_object(json))
        return problem_set_object(problem, json, error);
    if (json && !task->input.required[1])
        return set_from_json(problem, task->input.repeated, json, error);
    g_autofree char *fields = g_strjoinv(", ", task->input.required);
    g_autofree char *as_json =
        may_be_json && *text ? g_strdup_printf(" (as JSON, line %d: %s)", json ? 1 : syntax.line,
                                               json ? "this is a list" : syntax.text)
                             : g_strdup("");
    return fail(
        error, ERROR_USAGE,
        "task %s takes several fields (%s%s): give a JSON object, or each with --field NAME=TEXT%s",
        task->name, fields, task->input.required[1] ? "" : ", more than once", as_json);
}

static bool check_text(const char *text, gsize held, GError **error) {
    const char *invalid = NULL;
    if (held + strlen(text) > LIMIT_INPUT_BYTES)
        return fail(error, ERROR_USAGE,
                    "the input is larger than the limit of %d MiB; give less of it",
                    LIMIT_INPUT_BYTES >> 20);
    return g_utf8_validate(text, -1, &invalid) ||
           fail(error, ERROR_USAGE, "the input is not UTF-8 text, from byte %td; save it as UTF-8",
                invalid - text + 1);
}

static bool add_text(Problem *problem, const char *field, const char *file, const char *text,
                     GError **error) {
    const Task *task = problem->task;
    const char *name = task_find_field(task, field);
    if (!name) {
        g_auto(GStrv) names = task_field_names(task);
        return fail_unknown(error, "input field", field, (const char *const *)names);
    }
    if (json_object_get(task->input.fixed, name) && !problem->takes_fixed)
        return fail(error, ERROR_USAGE, "task %s sets the field '%s' itself; leave it out",
                    task->name, name);
    // Fields are stored, shown and given to checks, so a password must never be in one.
    g_autofree char *location = g_strcmp0(name, task->kind->path_field) ? NULL : g_strdup(text);
    if (location) {
        g_free(problem->password);
        problem->password = url_take_password(&location);
    }
    InputText *input = input_text_new(name, file, location ? location : text);
    bool is_added = file || name == task->input.repeated;
    bool is_required = text_index(name, (const char *const *)task->input.required) >= 0;
    json_object_del(problem->typed, name);
    problem_set_state(problem, NULL, NULL);
    if (!*input->text && (!is_required || (is_added && json_object_get(problem->fields, name)))) {
        input_text_free(input);
        return true;
    }
    for (guint i = problem->texts->len; !is_added && i-- > 0;)
        if (((InputText *)problem->texts->pdata[i])->field == name)
            g_ptr_array_remove_index(problem->texts, i);
    if (name != task->input.repeated)
        json_object_set_new(problem->fields, name, json_string(input->text));
    if (*input->text)
        g_ptr_array_add(problem->texts, input);
    else
        input_text_free(input);
    return true;
}

bool problem_set(Problem *problem, const char *field, const char *text, GError **error) {
    if (!check_text(text, 0, error))
        return false;
    return field ? add_text(problem, field, NULL, text, error) : set_whole(problem, text, error);
}

bool problem_add_file(Problem *problem, const char *field, const char *file, const char *text,
                      GError **error) {
    if (!check_text(text, problem->file_bytes, error)) {
        g_prefix_error(error, "%s: ", file);
        return false;
    }
    problem->file_bytes += strlen(text);
    return add_text(problem, field, file, text, error);
}

bool problem_has(const Problem *problem, const char *field, bool but_files) {
    const char *name = task_find_field(problem->task, field);
    for (guint i = problem->texts->len; name != problem->task->input.repeated && i-- > 0;) {
        const InputText *input = problem->texts->pdata[i];
        if (input->field == name)
            return !but_files || !input->file;
    }
    return false;
}

GPtrArray *problem_texts_of(const Problem *problem, const char *field) {
    GPtrArray *texts = g_ptr_array_new();
    for (guint i = 0; i < problem->texts->len; i++)
        if (((InputText *)problem->texts->pdata[i])->field == field)
            g_ptr_array_add(texts, problem->texts->pdata[i]);
    return texts;
}

static bool join_texts(Problem *problem, GError **error) {
    g_auto(GStrv) names = task_field_names(problem->task);
    for (char **given = names; *given; given++) {
        const char *name = task_find_field(problem->task, *given);
        g_autoptr(GPtrArray) texts = problem_texts_of(problem, name);
        if (texts->len < 2 && name == problem->task->input.repeated)
            return fail(error, ERROR_USAGE,
                        "the field '%s' needs two or more texts: give --field %s=@FILE for each",
                        name, name);
        g_autofree char *joined = texts->len > 1 ? input_texts_join(texts) : NULL;
        if (joined)
            json_object_set_new(problem->fields, name, json_string(joined));
    }
    return true;
}

char *fields_to_text(const Task *task, const json_t *fields, const char *below) {
    g_auto(GStrv) names = task_field_names(task);
    GString *text = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (json_text_at(fields, *name))
            g_string_append_printf(text, "%s%s:%s%s", text->len ? "\n" : "", *name,
                                   g_strcmp0(*name, below) == 0 ? "\n" : " ",
                                   json_text_at(fields, *name));
    return g_string_free(text, FALSE);
}

// Returns the field that holds them, or NULL. Fields called A, B and so on are options too, and
// so are lettered lines at the end of the text.
static const char *find_options(Problem *problem) {
    const Task *task = problem->task;
    ChoiceOptions *options = &problem->options;
    const char *name;
    json_t *text;
    choice_options_clear(options);
    json_object_foreach(problem->fields, name, text) {
        if (choice_options_read(options, json_string_value(text)))
            return name;
    }
    for (char letter[] = "A"; *letter <= 'Z' && (name = task_find_field(task, letter)) &&
                              json_text_at(problem->fields, name);
         ++*letter)
        choice_options_add(options, NULL, json_text_at(problem->fields, name));
    if (!options->count && problem->text)
        choice_options_in_text(options, problem->text);
    return NULL;
}

// `text` is shown in place of the field, on lines of its own.
static void show_instead(Problem *problem, const char *field, const char *text) {
    json_decref(problem->shown);
    problem->shown = json_copy(problem->fields);
    json_object_set_new(problem->shown, field, json_text_or_null(text));
    g_free(problem->text);
    problem->text = json_object_size(problem->shown) == 1
                        ? g_strdup(text)
                        : fields_to_text(problem->task, problem->shown, field);
}

static bool show_fields(Problem *problem, GError **error) {
    const TaskKind *kind = problem->task->kind;
    const char *field =
        problem->task->answer.reader.type == ANSWER_CHOICE ? find_options(problem) : NULL;
    g_autofree char *text = field ? choice_options_lettered(&problem->options) : NULL;
    if (!field && kind->describe_file) {
        field = kind->path_field;
        if (!(text = kind->describe_file(problem, error)))
            return false;
    }
    if (field)
        show_instead(problem, field, text);
    return true;
}

static bool add_fixed(Problem *problem, GError **error) {
    problem->takes_fixed = true;
    bool is_added = problem->text || problem_set_object(problem, problem->task->input.fixed, error);
    problem->takes_fixed = false;
    return is_added;
}

static void spell_out(Problem *problem) {
    const json_t *input = problem_as_json(problem);
    g_free(problem->text);
    problem->text = json_is_string(input) ? g_strdup(json_string_value(input))
                                          : fields_to_text(problem->task, input, NULL);
}

// Settles how answers are read and what a pass is worth, so that no answer has to ask the task.
static void prepare_for_answers(Problem *problem) {
    const Task *task = problem->task;
    problem->reader = task->answer.reader;
    problem->reader.options = &problem->options;
    problem->reader.schema = task->answer.schema;
    RulesInput facts = problem_rules_input(problem);
    bool lacks_proof = (task->rules->lacks_proof && task->rules->lacks_proof(&facts)) ||
                       (task->kind->check && !problem_has_proof(problem));
    problem->has_exact_check =
        task_has_exact_check(task) && (!lacks_proof || task_has_users_check(task));
}

bool problem_finish(Problem *problem, GError **error) {
    const Task *task = problem->task;
    const Rules *rules = task->rules;
    if (!add_fixed(problem, error) || !join_texts(problem, error))
        return false;
    for (char **field = task->input.required; *field; field++) {
        const char *value = json_text_at(problem->fields, *field);
        if (!task->input.required[1] && text_is_blank(value))
            return fail(error, ERROR_USAGE, "the input is empty; give some text");
        if (!value)
            return fail(error, ERROR_USAGE,
                        "the input lacks the field '%s'; add it, as with --field NAME=TEXT",
                        *field);
    }
    RulesInput facts = problem_rules_input(problem);
    if (rules->tidy && !rules->tidy(&facts, error))
        return false;
    spell_out(problem);
    prepare_for_answers(problem);
    if (!show_fields(problem, error) ||
        (task->kind->prepare_input && !task->kind->prepare_input(problem, error)))
        return false;
    g_clear_pointer(&problem->start, g_free);
    if (task_has_steps(task))
        problem->start = rules->start ? rules->start(rules_input_field(&facts, 0), error)
                                      : g_strdup(problem->text);
    return !task_has_steps(task) || problem->start;
}

Problem *problem_part(const Problem *whole, json_t *fields) {
    Problem *part = problem_new(whole->task);
    part->whole = whole;
    json_decref(part->fields);
    part->fields = fields;
    spell_out(part);
    prepare_for_answers(part);
    show_fields(part, NULL);
    return part;
}

RulesInput problem_rules_input(const Problem *problem) {
    return (RulesInput){problem->task->rules, problem->fields, problem->task->input.required,
                        problem->start};
}

json_t *problem_field_as_json(const Problem *problem, const char *field) {
    const char *text = json_text_at(problem->fields, field);
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}

bool problem_has_proof(const Problem *problem) {
    const char *field = problem->task->kind->proof_field;
    if (!field || !json_text_at(problem->fields, field))
        return false;
    g_autoptr(json_t) value = problem_field_as_json(problem, field);
    return !json_is_array(value) || json_array_size(value) > 0;
}

const char *problem_own_text(const Problem *problem) {
    const TaskInput *input = &problem->task->input;
    return input->question_field && json_object_size(problem->fields) == 2
               ? json_text_at(problem->fields, input->required[0])
               : problem->text;
}

json_t *problem_as_json(const Problem *problem) {
    bool is_single = json_object_size(problem->fields) == 1;
    return is_single ? json_object_iter_value(json_object_iter(problem->fields)) : problem->fields;
}

json_t *problem_typed_fields(const Problem *problem) {
    json_t *fields = json_copy(problem->fields);
    json_object_update(fields, problem->typed);
    g_autoptr(GPtrArray) texts = problem_texts_of(problem, problem->task->input.repeated);
    g_autoptr(json_t) items = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(items, json_string(((InputText *)texts->pdata[i])->text));
    if (texts->len)
        json_object_set(fields, problem->task->input.repeated, items);
    return fields;
}
