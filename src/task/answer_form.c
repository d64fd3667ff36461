#include "task/answer_form.h"

#include "base/error.h"
#include "base/file.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"
#include "read/answers/listed_answer.h"
#include "task/kind.h"

#include <string.h>

GStrv choices_split(const char *text) {
    GStrv choices = text_split_items(text, ",");
    for (char **choice = choices; *choice; choice++) {
        size_t length = strlen(g_strstrip(*choice));
        if (length > 1 && strchr("\"'", **choice) && (*choice)[length - 1] == **choice) {
            memmove(*choice, *choice + 1, length - 2);
            (*choice)[length - 2] = '\0';
        }
    }
    return choices;
}

void task_clear_answer(Task *task) {
    TaskAnswer *answer = &task->answer;
    g_clear_pointer(&answer->reader.regex, g_regex_unref);
    g_clear_pointer(&answer->reader.choices, g_strfreev);
    g_clear_pointer(&answer->schema, schema_free);
    g_clear_pointer(&answer->choices_format, g_free);
    answer->format = NULL;
}

static bool check_choices(char *const *choices, GError **error) {
    guint count = g_strv_length((char **)choices);
    if (count < 2 || count > LIMIT_CHOICES)
        return fail(error, ERROR_USAGE, "there must be 2 to %d choices, with commas between them",
                    LIMIT_CHOICES);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *choices; choices++) {
        if (!g_utf8_validate(*choices, -1, NULL) || strpbrk(*choices, "\r\n") ||
            text_is_blank(*choices) || strlen(*choices) > LIMIT_CHOICE_BYTES)
            return fail(error, ERROR_USAGE,
                        "each choice must be one line of 1 to %d bytes of UTF-8",
                        LIMIT_CHOICE_BYTES);
        char *key = listed_answer_key(*choices);
        const char *twin = g_hash_table_lookup(seen, key);
        g_hash_table_insert(seen, key, *choices);
        if (twin)
            return fail(error, ERROR_USAGE,
                        "the choices '%s' and '%s' cannot be told apart; reword one", twin,
                        *choices);
    }
    return true;
}

bool task_set_choices(Task *task, GStrv choices, GError **error) {
    task_clear_answer(task);
    task->answer.reader.type = ANSWER_TEXT;
    task->answer.reader.choices = choices;
    return check_choices(choices, error);
}

json_t *schema_file_read(const char *path, GError **error) {
    g_autoptr(GString) text = file_read(path, LIMIT_TASK_FILE_BYTES, error);
    if (!text)
        return NULL;
    if (g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml")) {
        g_autoptr(YamlTree) tree = yaml_tree_parse(path, text->str, text->len, error);
        return !tree ? NULL : tree->root ? yaml_to_json(tree->root) : json_null();
    }
    json_error_t cause;
    g_autofree char *marked = json_mark_numbers(text_after_bom(text->str), true);
    json_t *json = json_loads(marked, JSON_DECODE_ANY | JSON_ALLOW_NUL, &cause);
    if (!json)
        fail(error, ERROR_USAGE, "%s:%d: not valid JSON: %s", path, cause.line, cause.text);
    return json;
}

bool task_set_schema(Task *task, json_t *schema, GError **error) {
    task_clear_answer(task);
    task->answer.reader.type = ANSWER_JSON;
    task->answer.schema = schema_new(schema, error);
    return task->answer.schema != NULL;
}

static bool is_builtin(const Task *task, const Yaml *node) {
    for (guint i = 0; i < task->files->len; i++) {
        const YamlTree *file = task->files->pdata[i];
        if (file->file == node->file)
            return g_ptr_array_find(task->builtin_files, file, NULL);
    }
    return false;
}

// A user's own strategy stands, and so does the chain of one who has worded its prompt.
void task_settle_answer(Task *task) {
    const Yaml *formats = ((YamlTree *)task->files->pdata[0])->root;
    TaskAnswer *answer = &task->answer;
    if (answer->reader.choices && is_builtin(task, task->strategies.default_spec) &&
        is_builtin(task, task->prompts.all[PROMPT_REASON].text))
        task->strategies.default_spec = yaml_get(formats, "strategy_for_choices");
    answer->has_default_format = !answer->format;
    if (answer->format)
        return;
    if (answer->schema) {
        answer->format = schema_instruction(answer->schema, yaml_get(formats, "schema")->text);
    } else if (answer->reader.choices) {
        g_autofree char *lines = g_strjoinv("\n", answer->reader.choices);
        answer->format = answer->choices_format =
            g_strjoin("\n", yaml_get(formats, "choices")->text, lines, NULL);
    } else {
        answer->format = yaml_get(formats, answer_type_names[answer->reader.type])->text;
    }
}

static void add_optional(TaskInput *input, char *field) {
    guint count = g_strv_length(input->optional);
    input->optional = g_renew(char *, input->optional, count + 2);
    input->optional[count] = field;
    input->optional[count + 1] = NULL;
}

// Built-in rules find their fields by position. Where no required field is left, the first optional
// one takes its place, as `document` does when `ask` is given its question.
bool task_withdraw_fixed(Task *task, GError **error) {
    TaskInput *input = &task->input;
    const char *first = input->required[0];
    guint kept = 0;
    for (char **field = input->required; *field; field++) {
        if (json_object_get(input->fixed, *field) && !task->rules->name)
            add_optional(input, *field);
        else
            input->required[kept++] = *field;
    }
    input->required[kept] = NULL;
    char **heir = input->optional;
    while (*heir && json_object_get(input->fixed, *heir))
        heir++;
    if (kept || !*heir || task->kind != task->registry->default_kind)
        return kept || fail(error, ERROR_USAGE, "fixed leaves no field for the input");
    input->required[0] = *heir;
    input->required[1] = NULL;
    memmove(heir, heir + 1, g_strv_length(heir) * sizeof *heir);
    g_free(input->question_field);
    input->question_field = g_strdup(first);
    return true;
}

bool task_set_question(Task *task, const char *question, GError **error) {
    const char *field = task_find_field(task, "question");
    if (text_is_blank(question) || !g_utf8_validate(question, -1, NULL))
        return fail(error, ERROR_USAGE, "--question needs a question, in UTF-8");
    if (field)
        json_object_set_new(task->input.fixed, field, json_string(question));
    return (field && task_withdraw_fixed(task, NULL)) ||
           fail(
               error, ERROR_USAGE,
               "--question needs a task with the field `question` and another, such as ask; %s is none",
               task->name);
}
