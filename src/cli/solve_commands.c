// `reckon solve` and `reckon improve`: one run, from its input to the exit code.
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/report.h"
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

static reckon_run *running;

static void interrupt(int signal_number) {
    reckon_run_cancel(running);
}

static reckon_code solve_until_interrupted(reckon_run *run, bool is_diff, reckon_error **error) {
    Progress progress = {.logs_best = is_diff};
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

// With `is_diff` the answer says what changed, so the replies that led to it are not shown.
static int solve(reckon_run *run, const reckon_options *options, bool is_diff) {
    bool with_graph = options_switch(options, OPTION_GRAPH);
    reckon_error *error = NULL;
    reckon_code code = solve_until_interrupted(run, is_diff, &error);
    const reckon_result *result = reckon_run_result(run);
    if (!result || code == RECKON_BAD_INPUT)
        return print_failure(code, error);
    if (options_switch(options, OPTION_JSON) || with_graph) {
        puts(reckon_run_json(run, with_graph));
        report_warnings(result);
    } else {
        report_result(result, run_rows(run), is_diff);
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

static int plan_or_solve(reckon_run *run, const reckon_options *options, bool is_diff) {
    if (options_switch(options, OPTION_DRY_RUN))
        return plan(run, options_switch(options, OPTION_JSON));
    return solve(run, options, is_diff);
}

// A dry run touches no store.
static reckon_code open_run(reckon_run **run, reckon_engine **engine, const reckon_task *task,
                            reckon_options *options, reckon_error **error) {
    if (options_switch(options, OPTION_DRY_RUN)) {
        options_set(options, OPTION_NO_STORE, "on", NULL);
        options_set(options, OPTION_REPLAY, "off", NULL);
    }
    reckon_code code = reckon_engine_open(engine, options, error);
    return code ? code
                : reckon_run_new(run, *engine, task, options_text(options, OPTION_STRATEGY), error);
}

// The path is checked before any call is paid for.
static int solve_and_save(reckon_run *run, const reckon_options *options, const char *path) {
    g_autoptr(GError) error = NULL;
    if (!run_save_rows(run, path, &error))
        return print_gerror(error);
    int code = plan_or_solve(run, options, false);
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
    return exit_code ? exit_code : plan_or_solve(run, options, false);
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
    int exit_code = plan_or_solve(run, arguments->options, true);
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
