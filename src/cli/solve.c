// `reckon solve`
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/person.h"
#include "cli/report.h"
#include "cli/terminal.h"

enum { FLAG_STRATEGY, FLAG_FIELD, FLAG_CHECK, FLAG_LABEL, FLAG_DRY_RUN, FLAG_JSON, FLAG_GRAPH };

static reckon_run *running;

static void interrupt(int signal_number) {
    reckon_run_cancel(running);
}

static reckon_code solve_until_interrupted(reckon_run *run, reckon_error **error) {
    Progress progress = {0};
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

static int solve(reckon_run *run, const Flag *flags) {
    reckon_error *error = NULL;
    reckon_code code = solve_until_interrupted(run, &error);
    const reckon_result *result = reckon_run_result(run);
    if (!result || code == RECKON_BAD_INPUT)
        return print_failure(code, error);
    if (flags[FLAG_JSON].given || flags[FLAG_GRAPH].given) {
        puts(reckon_run_json(run, flags[FLAG_GRAPH].given != NULL));
        report_warnings(result);
    } else {
        report_result(result);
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

static char *describe_command(void) {
    GString *text = g_string_new(
        "Solves one problem. TASK is a built-in task (see `reckon tasks`) or a YAML file.\n"
        "Without INPUT, or with -, the input is read from standard input.\nStrategies: ");
    for (size_t i = 0; reckon_strategy_at(i); i++)
        g_string_append_printf(text, "%s%s", reckon_strategy_at(i),
                               reckon_strategy_at(i + 1) ? ", " : ".");
    return g_string_free(text, FALSE);
}

int command_solve(char **words) {
    Flag flags[] = {
        [FLAG_STRATEGY] = {{"strategy", 's', "SPEC", "NAME[:key=value,...] (the task's)"}},
        [FLAG_FIELD] = FIELD_FLAG,
        [FLAG_CHECK] = CHECK_FLAG,
        [FLAG_LABEL] = {{"label", 0, "TEXT", "the right answer, to grade the result by"}},
        [FLAG_DRY_RUN] = {{"dry-run", 0, NULL,
                           "print the plan, first prompts and most calls; call nothing"}},
        [FLAG_JSON] = {{"json", 0, NULL, "print the result as one JSON object"}},
        [FLAG_GRAPH] = {{"graph", 0, NULL, "the same, with every thought and call"}},
    };
    g_autofree char *about = describe_command();
    g_auto(Arguments) arguments = {
        .usage = "solve TASK [INPUT] [OPTIONS]",
        .about = about,
        .example = "reckon solve game24 \"4 9 10 13\" -s tot-bfs:beam=5 -m ollama/qwen3:4b",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .options = reckon_options_new(),
        .least = 1,
        .most = 2};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;

    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_run) run = NULL;
    reckon_error *error = NULL;
    if (flags[FLAG_DRY_RUN].given) {
        reckon_options_set(arguments.options, "no-store", "on", NULL);
        reckon_options_set(arguments.options, "replay", "off", NULL);
    }
    reckon_code code = load_task(&task, arguments_word(&arguments, 0), &flags[FLAG_CHECK], &error);
    if (!code)
        code = reckon_engine_open(&engine, arguments.options, &error);
    if (!code)
        code = reckon_run_new(&run, engine, task, flag_value(&flags[FLAG_STRATEGY]), &error);
    if (code)
        return print_failure(code, error);
    exit_code = gather_input(run, arguments_word(&arguments, 1), flags[FLAG_FIELD].given);
    reckon_run_set_label(run, flag_value(&flags[FLAG_LABEL]));
    if (exit_code)
        return exit_code;
    return flags[FLAG_DRY_RUN].given ? plan(run, flags[FLAG_JSON].given != NULL)
                                     : solve(run, flags);
}
