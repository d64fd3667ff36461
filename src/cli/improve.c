// `reckon improve`
#include "cli/commands.h"
#include "cli/solving.h"
#include "cli/terminal.h"

enum {
    FLAG_CHECK,
    FLAG_DIR,
    FLAG_WRITE,
    FLAG_STRATEGY,
    FLAG_MINIMIZE,
    FLAG_TIMEOUT,
    FLAG_READ,
    FLAG_OUTPUT
};

static reckon_code open_task(reckon_task **task, const Arguments *arguments, reckon_error **error) {
    const Flag *flags = arguments->flags;
    g_autofree const char **files = g_new0(const char *, arguments->positional->len);
    for (guint i = 1; i < arguments->positional->len; i++)
        files[i - 1] = arguments_word(arguments, i);
    reckon_code code = reckon_task_for_files(
        task, flags[FLAG_DIR].given ? flag_value(&flags[FLAG_DIR]) : ".", files,
        flags[FLAG_CHECK].given ? flag_value(&flags[FLAG_CHECK]) : "", error);
    for (const Flag *flag = &flags[FLAG_MINIMIZE]; flag <= &flags[FLAG_READ]; flag++)
        for (guint i = 0; !code && flag->given && i < flag->given->len; i++)
            code = reckon_task_set_option(*task, flag->info.name, flag->given->pdata[i], error);
    return code;
}

// Returns the exit code, which was `code` so far.
static int write_answer(reckon_run *run, int code) {
    const reckon_result *result = reckon_run_result(run);
    if (!result || !result->answer)
        return code;
    if (result->stop == RECKON_STOP_INTERRUPTED)
        return print_error(code, "nothing was written, so that the same command can go on");
    reckon_error *error = NULL;
    reckon_code written = reckon_run_write(run, &error);
    print_failure(written, error);
    if (written == RECKON_OK)
        print_error(0, "the change is written");
    return code ? code : (int)written;
}

int command_improve(char **words) {
    Flag flags[] = {
        [FLAG_CHECK] = {{"check", 0, "COMMAND",
                         "run in a copy of DIR; exit 0 passes, and it may print a score"}},
        [FLAG_DIR] = {{"dir", 0, "DIR", "the project's folder (the current one)"}},
        [FLAG_WRITE] = {{"write", 0, NULL, "also apply the change to the files"}},
        [FLAG_STRATEGY] = STRATEGY_FLAG,
        [FLAG_MINIMIZE] = {{"minimize", 0, NULL, "a lower score is better"}},
        [FLAG_TIMEOUT] = {{"check-timeout", 0, "SECONDS", "for one check (60)"}},
        [FLAG_READ] = {{"read", 0, "PATH", "let the check read this too"}, .repeats = true},
        [FLAG_OUTPUT] = OUTPUT_FLAGS,
    };
    g_auto(Arguments) arguments = {
        .usage = "improve INSTRUCTION FILE... --check COMMAND [OPTIONS]",
        .about =
            "Has the model rewrite the files until the check passes or its score is better, and prints a diff.\n"
            "In a file with the lines RECKON-BEGIN and RECKON-END, only what is between them can change.",
        .example =
            "reckon improve \"Fix the bug.\" roman.py --dir examples/mend --check \"python3 -m unittest\"",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .options = reckon_options_new(),
        .least = 2,
        .most = G_MAXUINT};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;

    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_run) run = NULL;
    reckon_error *error = NULL;
    Output output = output_from_flags(&flags[FLAG_OUTPUT], arguments.options);
    output.is_diff = true;
    reckon_code code = open_task(&task, &arguments, &error);
    if (!code)
        code = reckon_engine_open(&engine, arguments.options, &error);
    if (!code)
        code = reckon_run_new(&run, engine, task, flag_value(&flags[FLAG_STRATEGY]), &error);
    if (!code)
        code = reckon_run_set_input(run, "instruction", arguments_word(&arguments, 0), &error);
    if (code)
        return print_failure(code, error);
    exit_code = solve_and_report(run, output);
    return flags[FLAG_WRITE].given ? write_answer(run, exit_code) : exit_code;
}
