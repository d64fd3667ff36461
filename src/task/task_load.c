// Loads a task as layers: the generic base, what the file extends, then the file itself.
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "task/answer_form.h"
#include "task/kind.h"
#include "task/learned_judge.h"
#include "task/operation_graph.h"
#include "task/task_keys.h"

#include <string.h>

enum { LONGEST_CHAIN = 8 };
enum { FORMATS_FILE, SUMMARY_FILE, GENERIC_FILE }; // the first of every task

extern const EmbeddedFile task_files[];

const char *builtin_text(const char *name) {
    return embedded_text(task_files, name);
}

const char **builtin_task_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const EmbeddedFile *file = task_files; file->name; file++)
        if (!strchr(file->name, '/'))
            g_ptr_array_add(names, (char *)file->name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}

static bool is_path(const char *source) {
    return strpbrk(source, "/.") != NULL ||
           (!builtin_text(source) && g_file_test(source, G_FILE_TEST_IS_REGULAR));
}

static const Yaml *add_file(Task *task, const char *name, const char *text, gsize length,
                            GError **error) {
    YamlTree *tree = yaml_tree_parse(name, text, length, error);
    if (!tree)
        return NULL;
    g_ptr_array_add(task->files, tree);
    if (!tree->root)
        fail(error, ERROR_USAGE, "%s:1: the file is empty; give it at least a `description`", name);
    return tree->root && yaml_expect(tree->root, YAML_MAP, "a task file", error) ? tree->root
                                                                                 : NULL;
}

static const Yaml *add_builtin(Task *task, const char *name, GError **error) {
    g_autofree char *file = g_strdup_printf("tasks/%s.yaml", name);
    const char *text = builtin_text(name);
    const Yaml *root = add_file(task, file, text, strlen(text), error);
    if (root)
        g_ptr_array_add(task->builtin_files, task->files->pdata[task->files->len - 1]);
    return root;
}

// `named_by` is the `extends` that asked for this layer, if any.
static const Yaml *read_layer(Task *task, const char *source, const Yaml *named_by,
                              GError **error) {
    if (!is_path(source) && builtin_text(source))
        return add_builtin(task, source, error);
    g_autoptr(GString) text = NULL;
    if (is_path(source)) {
        text = file_read(source, LIMIT_TASK_FILE_BYTES, error);
    } else {
        g_autofree const char **names = builtin_task_names();
        fail_unknown(error, "task", source, names);
    }
    if (!text && named_by)
        yaml_locate(named_by, error);
    return text ? add_file(task, source, text->str, text->len, error) : NULL;
}

static bool words_its_chain(const Yaml *root) {
    const Yaml *prompts = yaml_get(root, "prompts");
    return yaml_get(root, "description") || yaml_get(root, "examples") ||
           (prompts && yaml_get(prompts, "reason"));
}

// `root` is NULL when the layer could not be read.
static bool apply_layer(Task *task, const char *source, const Yaml *root, int depth,
                        GError **error) {
    if (!root)
        return false;
    g_autofree char *folder = g_path_get_dirname(source);
    const Yaml *extends = yaml_get(root, "extends");
    if (extends) {
        if (!yaml_expect(extends, YAML_TEXT, "extends", error))
            return false;
        if (depth + 1 == LONGEST_CHAIN)
            return yaml_fail(extends, error, "extends goes round in a circle, or past %d files",
                             LONGEST_CHAIN);
        bool relative = strpbrk(extends->text, "/.") && !g_path_is_absolute(extends->text);
        g_autofree char *parent =
            relative ? g_build_filename(folder, extends->text, NULL) : g_strdup(extends->text);
        if (!apply_layer(task, parent, read_layer(task, parent, extends, error), depth + 1, error))
            return false;
    }
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    if (!task_apply_keys(task, root, absolute, error))
        return false;
    bool is_users = is_path(source);
    task->prompts.has_users_description |= is_users && yaml_get(root, "description");
    task->replies.has_users_limit |= is_users && yaml_get(root, "max_tokens");
    task->replies.has_own_temperature |=
        (is_users || !g_str_has_prefix(source, "base/")) && yaml_get(root, "temperature");
    task->strategies.is_reworded =
        !yaml_get(root, "strategy") &&
        (task->strategies.is_reworded || (is_users && words_its_chain(root)));
    return depth > 0 || !text_is_blank(task->description) ||
           yaml_fail(root, error, "a task needs a description");
}

static char *name_from_source(const char *source) {
    g_autofree char *base = g_path_get_basename(source);
    char *extension = strrchr(base, '.');
    if (extension && extension != base)
        *extension = '\0';
    return is_path(source) ? g_utf8_make_valid(base, -1) : g_ascii_strdown(base, -1);
}

// Its layer goes just above the generic one, so what the task's own files say stands.
void task_add_fallbacks(Task *task, const char *builtin) {
    const char *generic = ((YamlTree *)task->files->pdata[GENERIC_FILE])->file;
    const Yaml *layer = add_builtin(task, builtin, NULL);
    if (task->answer.has_default_format)
        task->answer.format = yaml_get(layer, "format")->text;
    g_ptr_array_insert(task->strategies.defaults, 0, (Yaml *)yaml_get(layer, "defaults"));
    const Yaml *prompts = yaml_get(layer, "prompts");
    for (guint i = 0; i < prompts->keys->len; i++) {
        Prompt *prompt = &task->prompts.all[task_prompt(task, yaml_key(prompts, i)->text)];
        if (prompt->text->file == generic)
            *prompt = (Prompt){.text = yaml_item(prompts, i)};
    }
}

void task_add_prompts(Task *task, const char *builtin) {
    prompts_read(task, yaml_get(add_builtin(task, builtin, NULL), "prompts"), NULL);
}

// A layer that every task starts from, whose prompts need no graph to use them.
static bool add_base(Task *task, const char *name, GError **error) {
    const Yaml *base = add_builtin(task, name, error);
    task->prompts.generic_count = 0;
    return base && task_apply_keys(task, base, NULL, error);
}

// With `text`, the source is only a name.
static Task *load(const TaskRegistry *registry, const char *source, const char *text,
                  GError **error) {
    g_autoptr(Task) task = g_new0(Task, 1);
    task->name = text ? g_utf8_make_valid(source, -1) : name_from_source(source);
    task->files = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_tree_free);
    task->builtin_files = g_ptr_array_new();
    task->registry = registry;
    task->kind = registry->default_kind;
    task_set_rules(task, NULL);
    task->strategies.supplied = g_ptr_array_new();
    task->strategies.defaults = g_ptr_array_new();
    task->graphs = g_ptr_array_new_with_free_func((GDestroyNotify)operation_graph_free);
    task->input.fixed = json_object();
    task->input.optional = g_new0(char *, 1);
    if (!add_builtin(task, "base/formats", error) || !add_base(task, "base/summary", error) ||
        !add_base(task, "base/generic", error) || !add_base(task, "base/words", error))
        return NULL;
    const Yaml *root = text ? add_file(task, source, text, strlen(text), error)
                            : read_layer(task, source, NULL, error);
    if (!apply_layer(task, text ? "." : source, root, 0, error) || !prompts_check(task, error) ||
        !operation_graphs_check_fields(task, error))
        return NULL;
    task_settle_answer(task);
    if (task->kind->finish_loading)
        task->kind->finish_loading(task);
    return g_steal_pointer(&task);
}

Task *task_load(const TaskRegistry *registry, const char *source, GError **error) {
    return load(registry, source, NULL, error);
}

Task *task_parse(const TaskRegistry *registry, const char *name, const char *text, GError **error) {
    if (strlen(text) <= LIMIT_TASK_FILE_BYTES)
        return load(registry, name, text, error);
    fail(error, ERROR_USAGE, "the task is larger than the limit of %d MiB",
         LIMIT_TASK_FILE_BYTES >> 20);
    return NULL;
}

static void command_clear(TaskCommand *command) {
    g_strfreev(command->argv);
    g_free(command->folder);
}

void task_free(Task *task) {
    if (!task)
        return;
    task_clear_answer(task);
    task_set_kind(task, NULL, NULL);
    task_set_rules(task, NULL);
    learned_judge_free(task->judge);
    json_decref(task->input.fixed);
    g_strfreev(task->checks.readable);
    g_strfreev(task->checks.variables);
    command_clear(&task->checks.command);
    command_clear(&task->checks.grade_command);
    command_clear(&task->checks.rules_command);
    g_strfreev(task->input.required);
    g_strfreev(task->input.optional);
    g_strfreev(task->scoring.ratings);
    g_ptr_array_unref(task->graphs);
    g_ptr_array_unref(task->strategies.defaults);
    g_ptr_array_unref(task->strategies.supplied);
    g_free(task->input.question_field);
    g_ptr_array_unref(task->builtin_files);
    g_ptr_array_unref(task->files);
    g_free(task->name);
    g_free(task);
}
