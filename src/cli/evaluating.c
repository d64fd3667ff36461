#include "cli/evaluating.h"

#include "base/file.h"
#include "cli/commands.h"
#include "cli/eval_progress.h"
#include "cli/input.h"
#include "cli/terminal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void evaluating_flags(Flag *flags, const char *strategy_help) {
    const Flag shared[EVALUATING_FLAG_COUNT] = {
        [FLAG_CHECK] = CHECK_FLAG,
        [FLAG_JSON] = {{"json", 0, NULL, "print the summary as one JSON object"}},
        [FLAG_DRY_RUN] = {{"dry-run", 0, NULL,
                           "check the data and count the most calls; make none"}},
        [FLAG_STRATEGY] = {{"strategy", 's', "SPEC", strategy_help}, .repeats = true},
        [FLAG_ROWS] = {{"rows", 0, "A-B", "only these rows, counted from 1"}},
        [FLAG_STRIDE] = {{"stride", 0, "N", "of those, every Nth"}},
        [FLAG_GENERATE] = {{"generate", 0, "COUNT", "make problems up: COUNT[,size=N][,seed=N]"}},
        [FLAG_DATA_FORMAT] = {{"data-format", 0, "FORMAT",
                               "jsonl, json, csv, tsv or lines (found out)"}},
        [FLAG_INPUT_COLUMN] = {{"input-column", 0, "NAME",
                                "the input's column, or FIELD=NAME (the task's)"},
                               .repeats = true},
        [FLAG_LABEL_COLUMN] = {{"label-column", 0, "NAME",
                                "the right answer's, or none (the task's)"}},
        [FLAG_PARALLEL] = {{"parallel", 0, "N", "problems at once (that of -j; in-process 16)"}},
    };
    memcpy(flags, shared, sizeof shared);
}

static reckon_eval *running;

static void interrupt(int signal_number) {
    reckon_eval_cancel(running);
}

static reckon_code read_data(reckon_eval *eval, const Arguments *arguments,
                             const Evaluating *command, reckon_error **error) {
    const Flag *flags = arguments->flags;
    reckon_code code = command->turn_on ? reckon_eval_set(eval, command->turn_on, "on", error) : 0;
    for (const Flag *flag = flags + FLAG_STRATEGY; flag < flags + command->settings; flag++)
        for (guint i = 0; !code && flag->given && i < flag->given->len; i++)
            code = reckon_eval_set(eval, flag->info.name, flag->given->pdata[i], error);
    const char *path = arguments_word(arguments, 1);
    if (!path && !flags[FLAG_GENERATE].given && !isatty(STDIN_FILENO))
        path = "-";
    return code ? code : reckon_eval_read(eval, path, error);
}

// Found out now, and not after hours of work.
static bool check_output(const Arguments *arguments, const char *path, const char *other,
                         const char *store) {
    const char *taken[] = {arguments_word(arguments, 0), arguments_word(arguments, 1), other,
                           store};
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        if (file_is_same(path, taken[i]))
            return print_error(false, "writing %s would destroy a file that this command uses",
                               path);
    g_autoptr(FILE) file = path ? fopen(path, "ae") : NULL;
    return !path || file || print_error(false, "cannot write %s: %s", path, g_strerror(errno));
}

static int evaluate(reckon_eval *eval, const reckon_engine_info *engine, const Arguments *arguments,
                    const Evaluating *command) {
    static const int codes[] = {0, EXIT_UNSOLVED, EXIT_INTERRUPTED, EXIT_BROKEN}; // by reckon_stop
    if (!check_output(arguments, command->outputs[0], NULL, engine->store) ||
        !check_output(arguments, command->outputs[1], command->outputs[0], engine->store))
        return EXIT_USAGE;
    reckon_error *error = NULL;
    running = eval;
    on_interrupt(interrupt);
    reckon_code code = reckon_eval_run(eval, &error);
    on_interrupt(NULL);
    terminal_clear_status();
    const reckon_progress *progress = reckon_eval_progress(eval);
    if (!reckon_eval_summary(eval, "json")) {
        int failed = print_failure(code, error);
        return progress->stop ? codes[progress->stop] : failed;
    }
    if (arguments->flags[FLAG_JSON].given)
        puts(reckon_eval_summary(eval, "json"));
    else
        terminal_print(stdout, STYLE_PLAIN, "%s", reckon_eval_summary(eval, "text"));
    fflush(stdout);
    bool is_written = command->write(arguments, eval) == 0;
    g_autofree char *spending = eval_progress_spending(progress);
    print_error(0, "%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " runs in %.1f s, with %s",
                progress->done, progress->total, progress->seconds, spending);
    command->remark(progress, engine);
    print_failure(code, error);
    return is_written && (!code || progress->stop == RECKON_STOP_INTERRUPTED)
               ? codes[progress->stop]
               : EXIT_BROKEN;
}

static int plan(reckon_eval *eval, bool as_json) {
    reckon_error *error = NULL;
    const char *report = NULL;
    reckon_code code = reckon_eval_plan(eval, as_json, &report, &error);
    if (report)
        terminal_print(stdout, STYLE_PLAIN, "%s", report);
    return print_failure(code, error);
}

int evaluating_run(const Arguments *arguments, const Evaluating *command) {
    const Flag *flags = arguments->flags;
    g_autoptr(reckon_task) task = NULL;
    reckon_error *error = NULL;
    reckon_code code = load_task(&task, arguments_word(arguments, 0), &flags[FLAG_CHECK], &error);
    if (code)
        return print_failure(code, error);
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_eval) eval = reckon_eval_new(task);
    EvalProgressView view = {eval};
    reckon_eval_use(
        eval, &(reckon_observer_table){RECKON_TABLE_VERSION, &view, .watch = eval_progress_watch},
        NULL);
    code = read_data(eval, arguments, command, &error);
    if (!code)
        code = reckon_engine_open(&engine, arguments->options, &error);
    if (!code)
        code = reckon_eval_prepare(eval, engine, &error);
    if (code)
        return print_failure(code, error);
    int exit_code = flags[FLAG_DRY_RUN].given
                        ? plan(eval, flags[FLAG_JSON].given != NULL)
                        : evaluate(eval, reckon_engine_describe(engine), arguments, command);
    progress_clear(&view.progress);
    return exit_code;
}
