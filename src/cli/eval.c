// `reckon eval`
#include "base/file.h"
#include "cli/commands.h"
#include "cli/eval_progress.h"
#include "cli/input.h"
#include "cli/terminal.h"

#include <errno.h>
#include <unistd.h>

enum {
    FLAG_STRATEGY,
    FLAG_ROWS,
    FLAG_STRIDE,
    FLAG_SHARD,
    FLAG_GENERATE,
    FLAG_DATA_FORMAT,
    FLAG_INPUT_COLUMN,
    FLAG_LABEL_COLUMN,
    FLAG_REPEATS,
    FLAG_EQUAL_BUDGET,
    FLAG_PARALLEL,
    FLAG_OUT,
    FLAG_CHECK, // those before it are the library's settings
    FLAG_REPORT,
    FLAG_JSON,
    FLAG_DRY_RUN,
};

static reckon_eval *running;

static void interrupt(int signal_number) {
    reckon_eval_cancel(running);
}

static reckon_code read_data(reckon_eval *eval, const Arguments *arguments, reckon_error **error) {
    const Flag *flags = arguments->flags;
    reckon_code code =
        reckon_eval_set(eval, "report", flags[FLAG_REPORT].given ? "on" : "off", error);
    for (const Flag *flag = flags; flag < flags + FLAG_CHECK; flag++)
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

static int publish(reckon_eval *eval, const Flag *flags) {
    if (flags[FLAG_JSON].given)
        puts(reckon_eval_summary(eval, "json"));
    else
        terminal_print(stdout, STYLE_PLAIN, "%s", reckon_eval_summary(eval, "text"));
    fflush(stdout);
    return flags[FLAG_REPORT].given
               ? write_output(reckon_eval_summary(eval, "html"), flag_value(&flags[FLAG_REPORT]))
               : 0;
}

static void say_how_it_went(const reckon_progress *progress, const reckon_engine_info *engine) {
    reckon_stop stop = progress->stop;
    g_autofree char *spending = eval_progress_spending(progress);
    print_error(0, "%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " runs in %.1f s, with %s",
                progress->done, progress->total, progress->seconds, spending);
    if (progress->afresh < progress->done && stop == RECKON_STOP_DONE && engine->store &&
        !engine->replay)
        print_error(0, "%" G_GINT64_FORMAT " reused stored replies alone; --fresh draws new ones",
                    progress->done - progress->afresh);
    if (stop == RECKON_STOP_BUDGET || stop == RECKON_STOP_INTERRUPTED ||
        progress->done < progress->total)
        print_error(0, "%s; what did not finish counts as wrong%s",
                    stop == RECKON_STOP_BUDGET ? "stopped at a budget" : "stopped early",
                    engine->store ? ", and the same command resumes" : "");
}

static int evaluate(reckon_eval *eval, const reckon_engine_info *engine,
                    const Arguments *arguments) {
    static const int codes[] = {0, EXIT_UNSOLVED, EXIT_INTERRUPTED, EXIT_BROKEN}; // by reckon_stop
    const Flag *flags = arguments->flags;
    const char *out = flag_value(&flags[FLAG_OUT]);
    if (!check_output(arguments, out, NULL, engine->store) ||
        !check_output(arguments, flag_value(&flags[FLAG_REPORT]), out, engine->store))
        return EXIT_USAGE;
    reckon_error *error = NULL;
    running = eval;
    on_interrupt(interrupt);
    reckon_code code = reckon_eval_run(eval, &error);
    on_interrupt(NULL);
    terminal_clear_status();
    if (!reckon_eval_summary(eval, "json"))
        return print_failure(code, error);
    bool is_written = publish(eval, flags) == 0;
    const reckon_progress *progress = reckon_eval_progress(eval);
    say_how_it_went(progress, engine);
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

static int prepare_and_evaluate(const Arguments *arguments, const reckon_task *task) {
    const Flag *flags = arguments->flags;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_eval) eval = reckon_eval_new(task);
    EvalProgressView view = {eval};
    reckon_eval_use(
        eval, &(reckon_observer_table){RECKON_TABLE_VERSION, &view, .watch = eval_progress_watch},
        NULL);
    reckon_error *error = NULL;
    reckon_code code = read_data(eval, arguments, &error);
    if (!code)
        code = reckon_engine_open(&engine, arguments->options, &error);
    if (!code)
        code = reckon_eval_prepare(eval, engine, &error);
    if (code)
        return print_failure(code, error);
    int exit_code = flags[FLAG_DRY_RUN].given
                        ? plan(eval, flags[FLAG_JSON].given != NULL)
                        : evaluate(eval, reckon_engine_describe(engine), arguments);
    progress_clear(&view.progress);
    return exit_code;
}

int command_eval(char **words) {
    Flag flags[] = {
        [FLAG_STRATEGY] = {{"strategy", 's', "SPEC",
                            "a strategy to compare; the first is the baseline"},
                           .repeats = true},
        [FLAG_ROWS] = {{"rows", 0, "A-B", "only these rows, counted from 1"}},
        [FLAG_STRIDE] = {{"stride", 0, "N", "of those, every Nth"}},
        [FLAG_SHARD] = {{"shard", 0, "I/N", "of those, the Ith of N shares"}},
        [FLAG_GENERATE] = {{"generate", 0, "COUNT", "make problems up: COUNT[,size=N][,seed=N]"}},
        [FLAG_DATA_FORMAT] = {{"data-format", 0, "FORMAT",
                               "jsonl, json, csv, tsv or lines (found out)"}},
        [FLAG_INPUT_COLUMN] = {{"input-column", 0, "NAME",
                                "the input's column, or FIELD=NAME (the task's)"},
                               .repeats = true},
        [FLAG_LABEL_COLUMN] = {{"label-column", 0, "NAME",
                                "the right answer's, or none (the task's)"}},
        [FLAG_REPEATS] = {{"repeats", 0, "N", "run each problem under N seeds"}},
        [FLAG_EQUAL_BUDGET] = {{"equal-budget", 0, "TOKENS",
                                "have every strategy spend up to this on a problem"}},
        [FLAG_PARALLEL] = {{"parallel", 0, "N", "problems at once (that of -j; in-process 16)"}},
        [FLAG_OUT] = {{"out", 'o', "FILE", "write a row for each run, as .jsonl or .csv"}},
        [FLAG_CHECK] = CHECK_FLAG,
        [FLAG_REPORT] = {{"report", 0, "FILE", "write a report as one HTML page"}},
        [FLAG_JSON] = {{"json", 0, NULL, "print the summary as one JSON object"}},
        [FLAG_DRY_RUN] = {{"dry-run", 0, NULL,
                           "check the data and count the most calls; make none"}},
    };
    g_auto(Arguments) arguments = {
        .usage = "eval TASK [DATA] [OPTIONS]",
        .about =
            "Runs a data set under one or more strategies, and says whether the gaps between them\n"
            "are more than noise. DATA is JSON Lines, a JSON array, CSV, TSV or plain lines;\n"
            "without it, or with -, standard input is read.",
        .example =
            "reckon eval game24 --generate 30 -s cot -s best-of-n -s tot-bfs --report report.html",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .options = reckon_options_new(),
        .least = 1,
        .most = 2};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    g_autoptr(reckon_task) task = NULL;
    reckon_error *error = NULL;
    reckon_code code = load_task(&task, arguments_word(&arguments, 0), &flags[FLAG_CHECK], &error);
    return code ? print_failure(code, error) : prepare_and_evaluate(&arguments, task);
}
