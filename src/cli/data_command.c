#include "cli/data_command.h"

#include "cli/eval_progress.h"
#include "cli/input.h"
#include "cli/terminal.h"

#include <unistd.h>

static reckon_eval *running;

static void interrupt(int signal_number) {
    reckon_eval_cancel(running);
}

static reckon_code read_data(reckon_eval *eval, const Arguments *arguments, reckon_error **error) {
    reckon_code code = RECKON_OK;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const GPtrArray *values = options_list(arguments->options, id);
        bool is_setting = option_table[id].scopes & SCOPE_EVAL || id == OPTION_CANDIDATES ||
                          id == OPTION_JUDGED_STRATEGY || id == OPTION_STRATEGY ||
                          id == OPTION_ANSWERS_FILE;
        for (guint i = 0; !code && is_setting && values && i < values->len; i++)
            code = reckon_eval_set(eval, option_table[id].info.name, values->pdata[i], error);
    }
    const char *path = arguments_word(arguments, 1);
    if (!path && !options_text(arguments->options, OPTION_GENERATE) && !isatty(STDIN_FILENO))
        path = "-";
    return code ? code : reckon_eval_read(eval, path, error);
}

static int plan(reckon_eval *eval, bool as_json) {
    reckon_error *error = NULL;
    const char *report = NULL;
    reckon_code code = reckon_eval_plan(eval, as_json, &report, &error);
    if (report)
        terminal_print(stdout, STYLE_PLAIN, "%s", report);
    return print_failure(code, error);
}

reckon_code data_command_run_eval(reckon_eval *eval, reckon_error **error) {
    running = eval;
    on_interrupt(interrupt);
    reckon_code code = reckon_eval_run(eval, error);
    on_interrupt(NULL);
    terminal_clear_status();
    return code;
}

int data_command_run(const Arguments *arguments, DataWork *work, const void *payload) {
    g_autoptr(reckon_task) task = NULL;
    reckon_error *error = NULL;
    reckon_code code = load_task(&task, arguments, &error);
    if (code)
        return print_failure(code, error);
    if (fix_shared_fields(task, arguments->options))
        return EXIT_USAGE;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_eval) eval = reckon_eval_new(task);
    EvalProgressView view = {eval};
    reckon_eval_use(
        eval, &(reckon_observer_table){RECKON_TABLE_VERSION, &view, .watch = eval_progress_watch},
        NULL);
    code = read_data(eval, arguments, &error);
    if (!code)
        code = reckon_engine_open(&engine, arguments->options, &error);
    if (!code)
        code = reckon_eval_prepare(eval, engine, &error);
    if (code)
        return print_failure(code, error);
    int exit_code = options_switch(arguments->options, OPTION_EVAL_DRY_RUN)
                        ? plan(eval, options_switch(arguments->options, OPTION_JSON))
                        : work(eval, reckon_engine_describe(engine), arguments, payload);
    progress_clear(&view.progress);
    return exit_code;
}
