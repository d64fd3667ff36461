// `reckon tasks`
#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "task/builtin.h"
#include "task/task.h"

static int list_tasks(const char *const *names) {
    for (; *names; names++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Task) task = task_load(*names, &error);
        if (!task)
            return print_error(EXIT_BROKEN, "%s", error->message);
        g_autofree char *summary = text_excerpt(task->description, 86);
        printf("%-10s %s\n", *names, summary);
    }
    return 0;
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
    g_autofree const char **names = builtin_task_names();
    const char *name = generic.given ? "base/generic" : arguments_word(&arguments, 0);
    if (!name)
        return list_tasks(names);
    if (builtin_text(name))
        return fputs(builtin_text(name), stdout) < 0 ? EXIT_BROKEN : 0;
    g_autoptr(GError) error = NULL;
    fail_unknown(&error, "task", name, names);
    return print_error(EXIT_USAGE, "%s", error->message);
}
