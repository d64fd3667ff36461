// `reckon tasks`
#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"

static int list_tasks(void) {
    for (size_t i = 0; reckon_task_builtin_at(i); i++) {
        g_autoptr(reckon_task) task = NULL;
        reckon_error *error = NULL;
        if (reckon_task_load(&task, reckon_task_builtin_at(i), &error))
            return print_failure(RECKON_FAILED, error);
        g_autofree char *summary = text_excerpt(reckon_task_describe(task)->description, 86);
        printf("%-10s %s\n", reckon_task_builtin_at(i), summary);
    }
    return 0;
}

static int refuse_name(const char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    do
        g_ptr_array_add(names, (char *)reckon_task_builtin_at(names->len));
    while (names->pdata[names->len - 1]);
    g_autoptr(GError) error = NULL;
    fail_unknown(&error, "task", name, (const char *const *)names->pdata);
    return print_gerror(error);
}

int command_tasks(char **words) {
    Flag generic = {
        {"generic", 0, NULL, "print the settings and prompts that every task starts from"}};
    g_auto(Arguments)
        arguments = {.usage = "tasks [NAME]",
                     .about = "Lists the built-in tasks, or prints one as YAML to copy and edit.",
                     .example = "reckon tasks game24 > mine.yaml",
                     .flags = &generic,
                     .flag_count = 1,
                     .most = 1};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    const char *name = generic.given ? NULL : arguments_word(&arguments, 0);
    if (!name && !generic.given)
        return list_tasks();
    const char *text = reckon_task_builtin_text(name);
    if (!text)
        return refuse_name(name);
    return fputs(text, stdout) < 0 ? EXIT_BROKEN : 0;
}
