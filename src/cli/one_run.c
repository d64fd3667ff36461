#include "cli/one_run.h"

#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

enum { INPUT_CHARACTERS = 600, LONGEST_REPLY = 256 };

// Where a person types, or NULL with no terminal. Standard input may be holding the problem.
static FILE *person_terminal(void) {
    FILE *terminal = fopen("/dev/tty", "r+e");
    if (!terminal && isatty(STDIN_FILENO))
        terminal = fdopen(dup(STDIN_FILENO), "r+");
    if (terminal)
        setvbuf(terminal, NULL, _IONBF, 0);
    return terminal;
}

// Unlike a read, a poll is never restarted after Ctrl-C.
static bool read_line(FILE *terminal, char *line) {
    return poll(&(struct pollfd){fileno(terminal), POLLIN}, 1, -1) > 0 &&
           fgets(line, LONGEST_REPLY, terminal);
}

// A reckon_person whose payload is that terminal.
static double person_score(const char *input, const char *thought, void *payload) {
    FILE *terminal = payload;
    terminal_clear_status();
    g_autofree char *problem = text_excerpt(input, INPUT_CHARACTERS);
    terminal_print(terminal, STYLE_DIM, "\n%s\n", problem);
    terminal_print(terminal, STYLE_PLAIN, "\n%s\n\n", thought);
    for (char line[LONGEST_REPLY];;) {
        terminal_print(terminal, STYLE_GOOD, "Score from 0 to 10 (Ctrl-D stops): ");
        double score = NAN;
        if (!read_line(terminal, line))
            return NAN;
        if (text_to_number(g_strstrip(line), &score) && score >= 0 && score <= 10)
            return score;
    }
}

reckon_code load_models(reckon_engine *engine, reckon_error **error) {
    g_auto(Progress) progress = {0};
    return reckon_engine_load(
        engine, &(reckon_observer_table){RECKON_TABLE_VERSION, &progress, .watch = report_event},
        error);
}

static reckon_run *running;

static void interrupt(int signal_number) {
    reckon_run_cancel(running);
}

reckon_code solve_until_interrupted(reckon_run *run, Progress *progress, reckon_error **error) {
    progress->run = run;
    reckon_run_set_watcher(run, report_event, progress);
    FILE *terminal = person_terminal();
    if (terminal)
        reckon_run_set_person(run, person_score, terminal);
    if (terminal_is_live())
        terminal_status("starting", NULL);
    running = run;
    on_interrupt(interrupt);
    reckon_code code = reckon_run_solve(run, error);
    on_interrupt(NULL);
    terminal_clear_status();
    g_clear_pointer(&terminal, fclose);
    return code;
}

static int solve(reckon_run *run, const reckon_options *options, ReportStyle style) {
    bool with_graph = options_switch(options, OPTION_GRAPH);
    bool as_json = options_switch(options, OPTION_JSON) || with_graph;
    g_auto(Progress) progress = {.logs_best = style == REPORT_DIFF,
                                 .may_use_output = !as_json && isatty(STDOUT_FILENO)};
    if (terminal_is_live() || (style == REPORT_BRIEF && !as_json))
        run_preview_reply(run);
    reckon_error *error = NULL;
    reckon_code code = solve_until_interrupted(run, &progress, &error);
    const reckon_result *result = reckon_run_result(run);
    if (!result || code == RECKON_BAD_INPUT || as_json)
        progress_end(&progress);
    if (!result || code == RECKON_BAD_INPUT)
        return print_failure(code, error);
    if (!options_switch(options, OPTION_NO_STORE))
        run_remember_speed(run, &(double){0}, &(double){0});
    if (as_json) {
        puts(reckon_run_json(run, with_graph));
        report_warnings(result);
    } else {
        report_result(result, run_rows(run), style, &progress);
    }
    if (code != RECKON_OK)
        return print_failure(code, error);
    if (result->stop == RECKON_STOP_INTERRUPTED)
        return EXIT_INTERRUPTED;
    return result->status == RECKON_UNSOLVED ? EXIT_UNSOLVED : 0;
}

static int plan(reckon_run *run, bool as_json) {
    reckon_error *error = NULL;
    const char *report = NULL;
    reckon_code code = reckon_run_plan(run, as_json, &report, &error);
    terminal_clear_status();
    if (report)
        terminal_print(stdout, STYLE_PLAIN, "%s", report);
    return print_failure(code, error);
}

int plan_or_solve(reckon_run *run, const reckon_options *options, ReportStyle style) {
    if (options_switch(options, OPTION_DRY_RUN))
        return plan(run, options_switch(options, OPTION_JSON));
    return solve(run, options, style);
}

reckon_code open_run(reckon_run **run, reckon_engine **engine, const reckon_task *task,
                     reckon_options *options, reckon_error **error) {
    if (options_switch(options, OPTION_DRY_RUN)) {
        options_set(options, OPTION_NO_STORE, "on", NULL);
        options_set(options, OPTION_REPLAY, "off", NULL);
    }
    reckon_code code = reckon_engine_open(engine, options, error);
    return code ? code
                : reckon_run_new(run, *engine, task, options_text(options, OPTION_STRATEGY), error);
}
