// `reckon eval`
#include "cli/commands.h"
#include "cli/evaluating.h"
#include "cli/terminal.h"

enum {
    FLAG_SHARD = EVALUATING_FLAG_COUNT,
    FLAG_REPEATS,
    FLAG_EQUAL_BUDGET,
    FLAG_SWEEP,
    FLAG_OUT,
    FLAG_REPORT, // the command's own
};

static int write_report(const Arguments *arguments, reckon_eval *eval) {
    const char *path = flag_value(&arguments->flags[FLAG_REPORT]);
    return path ? write_output(reckon_eval_summary(eval, "html"), path) : 0;
}

static void say_how_it_went(const reckon_progress *progress, const reckon_engine_info *engine) {
    reckon_stop stop = progress->stop;
    if (progress->afresh < progress->done && stop == RECKON_STOP_DONE && engine->store &&
        !engine->replay)
        print_error(0, "%" G_GINT64_FORMAT " of them needed no new reply; --fresh draws new ones",
                    progress->done - progress->afresh);
    if (stop == RECKON_STOP_BUDGET || stop == RECKON_STOP_INTERRUPTED ||
        progress->done < progress->total)
        print_error(0, "%s; what did not finish counts as wrong%s",
                    stop == RECKON_STOP_BUDGET ? "stopped at a budget" : "stopped early",
                    engine->store ? ", and the same command resumes" : "");
}

int command_eval(char **words) {
    Flag flags[] = {
        [FLAG_SHARD] = {{"shard", 0, "I/N", "of the rows, the Ith of N shares"}},
        [FLAG_REPEATS] = {{"repeats", 0, "N", "run each problem under N seeds"}},
        [FLAG_EQUAL_BUDGET] = {{"equal-budget", 0, "TOKENS",
                                "have every strategy spend up to this on a problem"}},
        [FLAG_SWEEP] = {{"sweep", 0, "KEY=A,B,C",
                         "run at each value of a key, such as n, or of tokens"}},
        [FLAG_OUT] = {{"out", 'o', "FILE", "write a row for each run, as .jsonl or .csv"}},
        [FLAG_REPORT] = {{"report", 0, "FILE", "write a report as one HTML page"}},
    };
    evaluating_flags(flags, "a strategy to compare; the first is the baseline");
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
    const char *report = flag_value(&flags[FLAG_REPORT]);
    return evaluating_run(&arguments, &(Evaluating){FLAG_REPORT,
                                                    report ? "report" : NULL,
                                                    {flag_value(&flags[FLAG_OUT]), report},
                                                    write_report,
                                                    say_how_it_went});
}
