// `reckon tasks`
#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/input.h"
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

enum { FLAG_GENERIC, FLAG_CHECK, FLAG_FIELD, FLAG_NO_SANDBOX };

// No model is asked, so nothing of the user's set-up is read.
static reckon_code open_idle_engine(reckon_engine **engine, bool lifts_sandbox,
                                    reckon_error **error) {
    reckon_options *options = reckon_options_new();
    reckon_options_set(options, "config", "none", NULL);
    reckon_options_set(options, "no-store", "on", NULL);
    reckon_options_set(options, "model", "ollama/none", NULL);
    reckon_options_set(options, "no-sandbox", lifts_sandbox ? "on" : "off", NULL);
    reckon_code code = reckon_engine_open(engine, options, error);
    reckon_options_free(options);
    return code;
}

static int rehearse(const Flag *flags, const char *input) {
    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_run) run = NULL;
    reckon_error *error = NULL;
    reckon_code code = reckon_task_load(&task, flag_value(&flags[FLAG_CHECK]), &error);
    if (!code)
        code = open_idle_engine(&engine, flags[FLAG_NO_SANDBOX].given != NULL, &error);
    if (!code)
        code = reckon_run_new(&run, engine, task, NULL, &error);
    int exit_code =
        code ? print_failure(code, error) : gather_input(run, input, flags[FLAG_FIELD].given);
    if (exit_code)
        return exit_code;
    const char *report = NULL;
    int64_t faults = 0;
    if ((code = reckon_run_rehearse(run, &report, &faults, &error)))
        return print_failure(code, error);
    terminal_print(stdout, STYLE_PLAIN, "%s", report);
    return faults ? EXIT_UNSOLVED : 0;
}

int command_tasks(char **words) {
    Flag flags[] = {
        [FLAG_GENERIC] = {{"generic", 0, NULL,
                           "print the settings and prompts that every task starts from"}},
        [FLAG_CHECK] = {{"check", 0, "FILE",
                         "try this task on INPUT with no model; exit 1 if its rules have a fault"}},
        [FLAG_FIELD] = FIELD_FLAG,
        [FLAG_NO_SANDBOX] = {{"no-sandbox", 0, NULL, "run its rules unconfined"}},
    };
    g_auto(Arguments) arguments = {
        .usage = "tasks [NAME | --check FILE INPUT]",
        .about =
            "Lists the built-in tasks, prints one as YAML to copy and edit, or tries one of yours.",
        .example = "reckon tasks game24 > mine.yaml",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .most = 1};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    if (flags[FLAG_CHECK].given)
        return rehearse(flags, arguments_word(&arguments, 0));
    const char *name = flags[FLAG_GENERIC].given ? NULL : arguments_word(&arguments, 0);
    if (!name && !flags[FLAG_GENERIC].given)
        return list_tasks();
    const char *text = reckon_task_builtin_text(name);
    if (!text)
        return refuse_name(name);
    return fputs(text, stdout) < 0 ? EXIT_BROKEN : 0;
}
