// `reckon solve` and `reckon improve`.
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/one_run.h"
#include "cli/terminal.h"

// The path is checked before any call is paid for.
static int solve_and_save(reckon_run *run, const reckon_options *options, const char *path) {
    g_autoptr(GError) error = NULL;
    if (!run_save_rows(run, path, &error))
        return print_gerror(error);
    int code = plan_or_solve(run, options, REPORT_FULL);
    if (code || !reckon_run_result(run))
        return code;
    gint64 count = run_rows(run).count;
    if (!run_save_rows(run, path, &error))
        return print_gerror(error);
    return print_error(0, "saved %" G_GINT64_FORMAT " row%s to %s", count, text_plural(count),
                       path);
}

static int run_solve(const Arguments *arguments) {
    reckon_options *options = arguments->options;
    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_run) run = NULL;
    reckon_error *error = NULL;
    reckon_code code = load_task(&task, arguments, &error);
    if (!code)
        code = open_run(&run, &engine, task, options, &error);
    if (code)
        return print_failure(code, error);
    int exit_code = gather_input(run, arguments_word(arguments, 1), options);
    reckon_run_set_label(run, options_text(options, OPTION_LABEL));
    if (!exit_code && options_text(options, OPTION_SAVE_ROWS))
        return solve_and_save(run, options, options_text(options, OPTION_SAVE_ROWS));
    return exit_code ? exit_code : plan_or_solve(run, options, REPORT_FULL);
}

const Command solve_command = {
    .name = "solve",
    .summary = "solve one problem",
    .usage = "solve TASK [INPUT] [OPTIONS]",
    .about = "Solves one problem. TASK is a built-in task (see `reckon tasks`) or a YAML file.\n"
             "Without INPUT, or with -, the input is read from standard input.",
    .example = "reckon solve game24 \"4 9 10 13\" -s tot-bfs:beam=5 -m ollama/qwen3:4b",
    .scope = COMMAND_SOLVE,
    .uses_model = true,
    .lists_strategies = true,
    .least_words = 1,
    .most_words = 2,
    .run = run_solve};

static reckon_code open_files_task(reckon_task **task, const Arguments *arguments,
                                   reckon_error **error) {
    const char *folder = options_text(arguments->options, OPTION_DIR);
    const char *check = options_text(arguments->options, OPTION_FILES_CHECK);
    g_autofree const char **files = g_new0(const char *, arguments->words->len);
    for (guint i = 1; i < arguments->words->len; i++)
        files[i - 1] = arguments_word(arguments, i);
    reckon_code code =
        reckon_task_for_files(task, folder ? folder : ".", files, check ? check : "", error);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const GPtrArray *values = options_list(arguments->options, id);
        for (guint i = 0;
             !code && values && option_table[id].scopes & SCOPE_TASK && i < values->len; i++)
            code =
                reckon_task_set_option(*task, option_table[id].info.name, values->pdata[i], error);
    }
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

static int run_improve(const Arguments *arguments) {
    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_run) run = NULL;
    reckon_error *error = NULL;
    reckon_code code = open_files_task(&task, arguments, &error);
    if (!code)
        code = open_run(&run, &engine, task, arguments->options, &error);
    if (!code)
        code = reckon_run_set_input(run, "instruction", arguments_word(arguments, 0), &error);
    if (code)
        return print_failure(code, error);
    int exit_code = plan_or_solve(run, arguments->options, REPORT_DIFF);
    return options_switch(arguments->options, OPTION_WRITE) ? write_answer(run, exit_code)
                                                            : exit_code;
}

const Command improve_command = {
    .name = "improve",
    .summary = "change files until a check passes or its score rises",
    .usage = "improve INSTRUCTION [PATH...] --check COMMAND [OPTIONS]",
    .about =
        "Has the model rewrite the files until the check passes or its score is better, and prints a diff.\n"
        "A PATH is a file, a folder, FILE:NAME or FILE:FIRST-LAST. With none, any source but tests may change.\n"
        "In a file with the lines RECKON-BEGIN and RECKON-END, only what is between them can change.",
    .example =
        "reckon improve \"Fix the bug.\" roman.py --dir examples/mend --check \"python3 -m unittest\"",
    .scope = COMMAND_IMPROVE,
    .uses_model = true,
    .least_words = 1,
    .most_words = G_MAXUINT,
    .run = run_improve};
