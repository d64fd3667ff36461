#include "cli/solving.h"

#include "cli/commands.h"
#include "cli/person.h"
#include "cli/report.h"
#include "cli/terminal.h"

static reckon_run *running;

static void interrupt(int signal_number) {
    reckon_run_cancel(running);
}

static reckon_code solve_until_interrupted(reckon_run *run, Output output, reckon_error **error) {
    Progress progress = {.logs_best = output.is_diff};
    reckon_run_set_watcher(run, report_event, &progress);
    FILE *terminal = person_terminal();
    if (terminal)
        reckon_run_set_person(run, person_score, terminal);
    running = run;
    on_interrupt(interrupt);
    reckon_code code = reckon_run_solve(run, error);
    on_interrupt(NULL);
    progress_clear(&progress);
    g_clear_pointer(&terminal, fclose);
    return code;
}

static int solve(reckon_run *run, Output output) {
    reckon_error *error = NULL;
    reckon_code code = solve_until_interrupted(run, output, &error);
    const reckon_result *result = reckon_run_result(run);
    if (!result || code == RECKON_BAD_INPUT)
        return print_failure(code, error);
    if (output.as_json || output.with_graph) {
        puts(reckon_run_json(run, output.with_graph));
        report_warnings(result);
    } else {
        report_result(result, output.is_diff);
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
    if (report)
        terminal_print(stdout, STYLE_PLAIN, "%s", report);
    return print_failure(code, error);
}

Output output_from_flags(const Flag *flags, reckon_options *options) {
    if (flags[0].given) {
        reckon_options_set(options, "no-store", "on", NULL);
        reckon_options_set(options, "replay", "off", NULL);
    }
    return (Output){flags[0].given != NULL, flags[1].given != NULL, flags[2].given != NULL};
}

int solve_and_report(reckon_run *run, Output output) {
    return output.is_dry ? plan(run, output.as_json) : solve(run, output);
}
