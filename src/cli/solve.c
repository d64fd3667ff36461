// `reckon solve`
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/solving.h"
#include "cli/terminal.h"

enum { FLAG_STRATEGY, FLAG_FIELD, FLAG_CHECK, FLAG_LABEL, FLAG_OUTPUT };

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
        [FLAG_STRATEGY] = STRATEGY_FLAG,
        [FLAG_FIELD] = FIELD_FLAG,
        [FLAG_CHECK] = CHECK_FLAG,
        [FLAG_LABEL] = {{"label", 0, "TEXT", "the right answer, to grade the result by"}},
        [FLAG_OUTPUT] = OUTPUT_FLAGS,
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
    Output output = output_from_flags(&flags[FLAG_OUTPUT], arguments.options);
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
    return solve_and_report(run, output);
}
