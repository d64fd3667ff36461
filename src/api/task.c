#include "api/api.h"
#include "base/error.h"
#include "kinds/files/files.h"
#include "solve/own_strategy.h"
#include "task/answer_form.h"

#include <string.h>

static void describe(reckon_task *handle) {
    const Task *task = handle->task;
    const TaskKind *kind = task->kind;
    g_free(handle->input_schema);
    handle->input_schema = task_input_schema(task);
    handle->info = (reckon_task_info){task->name,
                                      task->description,
                                      task->strategies.default_spec->text,
                                      kind->runs_answers,
                                      kind->path_field &&
                                          !json_object_get(task->input.fixed, kind->path_field),
                                      answer_type_names[task->answer.reader.type],
                                      kind->takes_messages,
                                      handle->input_schema};
}

// Takes `loaded`, or else the failure.
static reckon_code hand_over(reckon_task **task, Task *loaded, GError *failure,
                             reckon_error **error) {
    *task = NULL;
    if (!loaded || !spec_check_task(loaded, &failure)) {
        task_free(loaded);
        return report_error(failure, error);
    }
    *task = g_new(reckon_task, 1);
    **task = (reckon_task){loaded, .tables = g_array_new(FALSE, FALSE, sizeof(reckon_task_table)),
                           .strategies =
                               g_ptr_array_new_with_free_func((GDestroyNotify)own_strategy_free)};
    describe(*task);
    return RECKON_OK;
}

reckon_code reckon_task_load(reckon_task **task, const char *source, reckon_error **error) {
    GError *failure = NULL;
    Task *loaded = task_load(&task_registry, source, &failure);
    return hand_over(task, loaded, failure, error);
}

reckon_code reckon_task_parse(reckon_task **task, const char *name, const char *text,
                              reckon_error **error) {
    GError *failure = NULL;
    Task *loaded = task_parse(&task_registry, name, text, &failure);
    return hand_over(task, loaded, failure, error);
}

reckon_code reckon_task_for_files(reckon_task **task, const char *folder, const char *const *files,
                                  const char *command, reckon_error **error) {
    GError *failure = NULL;
    Task *loaded = files_task_new(&task_registry, folder, files, command, &failure);
    return hand_over(task, loaded, failure, error);
}

static bool add_readable(Task *task, const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_USAGE, "--read: there is no %s; check the path", path);
    guint count = task->checks.readable ? g_strv_length(task->checks.readable) : 0;
    task->checks.readable = g_renew(char *, task->checks.readable, count + 2);
    task->checks.readable[count] = g_canonicalize_filename(path, NULL);
    task->checks.readable[count + 1] = NULL;
    return true;
}

// A name alone stands for the user's own variable. No message shows a value.
static bool add_variable(Task *task, const char *given, GError **error) {
    g_autofree char *name = g_strndup(given, strcspn(given, "="));
    if (!*name || name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.")])
        return fail(error, ERROR_USAGE, "--env takes NAME or NAME=VALUE");
    const char *value = given[strlen(name)] ? given + strlen(name) + 1 : g_getenv(name);
    if (!value)
        return fail(error, ERROR_USAGE, "--env: %s is not set; give %s=VALUE", name, name);
    task->checks.variables = g_environ_setenv(task->checks.variables, name, value, TRUE);
    return true;
}

static bool set_answer_form(Task *task, OptionId id, const char *value, GError **error) {
    if (task->rules->name || task->kind != task->registry->default_kind)
        return fail(error, ERROR_USAGE, "task %s has its own form of answer, and takes no --%s",
                    task->name, option_table[id].info.name);
    g_autoptr(json_t) schema = id == OPTION_SCHEMA ? schema_file_read(value, error) : NULL;
    if (id == OPTION_SCHEMA && !schema)
        return false;
    bool is_set = schema ? task_set_schema(task, schema, error)
                         : task_set_choices(task, choices_split(value), error);
    task_settle_answer(task);
    if (!is_set)
        g_prefix_error(error, "%s: ", schema ? value : "--choices");
    return is_set;
}

reckon_code reckon_task_set_option(reckon_task *task, const char *name, const char *value,
                                   reckon_error **error) {
    GError *failure = NULL;
    g_autoptr(reckon_options) given = options_new();
    int id = options_set_named(given, SCOPE_TASK, name, value, &failure);
    if (id >= 0 && option_table[id].scopes & COMMAND_IMPROVE && !files_is_task(task->task)) {
        fail(&failure, ERROR_USAGE, "only a task for files takes %s", name);
        id = -1;
    }
    if (id == OPTION_QUESTION)
        task_set_question(task->task, value, &failure);
    if (id == OPTION_CHOICES || id == OPTION_SCHEMA)
        set_answer_form(task->task, id, value, &failure);
    if (id == OPTION_QUESTION || id == OPTION_CHOICES || id == OPTION_SCHEMA)
        describe(task);
    if (id == OPTION_MINIMIZE)
        task->task->scoring.minimizes = options_switch(given, id);
    if (id == OPTION_CHECK_TIMEOUT)
        task->task->checks.timeout = options_number(given, id, 0);
    if (id == OPTION_SHOW)
        files_show(task->task, value, &failure);
    if (id == OPTION_READ)
        add_readable(task->task, value, &failure);
    if (id == OPTION_ENV)
        add_variable(task->task, value, &failure);
    return report_error(failure, error);
}

const char *reckon_task_builtin_at(size_t index) {
    g_autofree const char **names = builtin_task_names();
    return index < g_strv_length((char **)names) ? names[index] : NULL;
}

// The files that every task starts from, as one. Each has its prompts, and then any graphs, last.
static void *join_base_files(void *unused) {
    static const char prompts_key[] = "\nprompts:\n";
    static const char graphs_key[] = "\ngraphs:\n";
    GString *text = g_string_new(builtin_text("base/generic"));
    for (const char *const *name = WORDS("base/words", "base/summary"); *name; name++) {
        const char *prompts = strstr(builtin_text(*name), prompts_key) + strlen(prompts_key);
        g_auto(GStrv) halves = g_strsplit(prompts, graphs_key, 2);
        g_autofree char *lines = g_strconcat(halves[0], "\n", NULL);
        g_string_insert(text, strstr(text->str, graphs_key) + 1 - text->str, lines);
        if (halves[1])
            g_string_append_printf(text, "\n%s", halves[1]);
    }
    return g_string_free(text, FALSE);
}

const char *reckon_task_builtin_text(const char *name) {
    static GOnce base = G_ONCE_INIT;
    return name ? builtin_text(name) : g_once(&base, join_base_files, NULL);
}

const reckon_task_info *reckon_task_describe(const reckon_task *task) {
    return &task->info;
}

reckon_code reckon_task_set_command(reckon_task *task, const char *command, reckon_error **error) {
    GError *failure = NULL;
    task_set_check_line(task->task, command, &failure);
    return report_error(failure, error);
}

reckon_code reckon_task_verify(const reckon_task *task, reckon_error **error) {
    GError *failure = NULL;
    check_can_run(task->task, false, true, &failure);
    return report_error(failure, error);
}

reckon_code reckon_task_add_strategy(reckon_task *task, const char *name,
                                     const reckon_strategy_table *table, reckon_error **error) {
    GError *failure = NULL;
    OwnStrategy *own = table_check_version(table->version, &failure)
                           ? own_strategy_new(name, table, &failure)
                           : NULL;
    if (own) {
        g_ptr_array_add(task->strategies, own);
        g_ptr_array_insert(task->task->strategies.supplied, 0, &own->strategy);
    }
    return report_error(failure, error);
}

void reckon_task_free(reckon_task *task) {
    if (!task)
        return;
    for (guint i = 0; i < task->tables->len; i++) {
        const reckon_task_table *table = &g_array_index(task->tables, reckon_task_table, i);
        if (table->destroy)
            table->destroy(table->payload);
    }
    g_array_unref(task->tables);
    g_ptr_array_unref(task->strategies);
    task_free(task->task);
    g_free(task->input_schema);
    g_free(task);
}
