#include "check/check.h"

#include "task/operation_graph.h"

static void add_once(GPtrArray *folders, char *folder) {
    if (!g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL))
        g_ptr_array_add(folders, folder);
}

// A program's functions run in its current folder.
static GPtrArray *folders_of_own_code(const Task *task) {
    GPtrArray *folders = g_ptr_array_new();
    if (task->checks.command.argv)
        add_once(folders, task->checks.command.folder);
    if (task->checks.grade_command.argv)
        add_once(folders, task->checks.grade_command.folder);
    if (task->checks.rules_command.argv)
        add_once(folders, task->checks.rules_command.folder);
    if (task->checks.function.passes || task->checks.grade_function.passes ||
        task->rules->calls_program)
        add_once(folders, ".");
    for (guint i = 0; task->graphs && i < task->graphs->len; i++) {
        const OperationGraph *graph = task->graphs->pdata[i];
        if (graph->runs_commands)
            add_once(folders, graph->folder);
    }
    return folders;
}

Secrets *problem_secrets(const Problem *problem) {
    const Task *task = problem->task;
    g_autoptr(GPtrArray) folders = folders_of_own_code(task);
    if (!folders->len && !task->checks.readable)
        return NULL;
    Secrets *secrets = secrets_new();
    for (guint i = 0; i < folders->len; i++)
        secrets_add_folder(secrets, folders->pdata[i]);
    for (char **path = task->checks.readable; path && *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_IS_DIR))
            secrets_add_folder(secrets, *path);
        else
            secrets_add_file(secrets, *path);
    }
    if (task->kind->add_secrets)
        task->kind->add_secrets(problem, secrets);
    secrets_add_command(secrets, task->checks.command.argv);
    secrets_add_command(secrets, task->checks.variables);
    secrets_add_environment(secrets);
    // An answer may need what the input says.
    secrets_allow(secrets, problem->text,
                  SECRET_SETTING | (task->kind->masks_input ? 0 : SECRET_CREDENTIAL));
    return secrets;
}
