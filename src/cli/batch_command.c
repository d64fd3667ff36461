// `reckon batch`: a column of answers for the rows of a file.
#include "base/file.h"
#include "cli/data_command.h"
#include "cli/eval_progress.h"
#include "cli/terminal.h"

#include <string.h>

// The library itself refuses to write over the data.
static bool spares_other_files(const Arguments *arguments, const char *path, const char *store) {
    const char *used[] = {arguments_word(arguments, 0),
                          options_text(arguments->options, OPTION_SCHEMA), store};
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        if (file_is_same(path, used[i]))
            return print_error(
                false, "writing %s would destroy a file that this command uses; name another file",
                path);
    return true;
}

static void tell_how_it_ended(const reckon_progress *progress, const reckon_engine_info *engine,
                              const char *path) {
    g_autofree char *spending = eval_progress_spending(progress);
    print_error(0,
                "wrote %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " rows to %s in %.1f s, with %s",
                progress->done, progress->total, strcmp(path, "-") ? path : "standard output",
                progress->seconds, spending);
    if (progress->stop != RECKON_STOP_DONE)
        print_error(0, "%s%s",
                    progress->stop == RECKON_STOP_BUDGET ? "stopped at the budget"
                                                         : "stopped early",
                    engine->store ? "; the same command resumes" : "");
}

static int answer_rows(reckon_eval *eval, const reckon_engine_info *engine,
                       const Arguments *arguments, const void *unused) {
    const char *path = options_text(arguments->options, OPTION_ANSWERS_FILE);
    if (!spares_other_files(arguments, path, engine->store))
        return EXIT_USAGE;
    reckon_error *error = NULL;
    reckon_code code = data_command_run_eval(eval, &error);
    if (!reckon_eval_summary(eval, "json"))
        return print_failure(code, error);
    FILE *stream = strcmp(path, "-") ? stdout : stderr;
    if (options_switch(arguments->options, OPTION_JSON))
        fprintf(stream, "%s\n", reckon_eval_summary(eval, "json"));
    else
        terminal_print(stream, STYLE_PLAIN, "%s", reckon_eval_summary(eval, "text"));
    fflush(stream);
    const reckon_progress *progress = reckon_eval_progress(eval);
    tell_how_it_ended(progress, engine, path);
    print_failure(code, error);
    if (progress->stop == RECKON_STOP_INTERRUPTED)
        return EXIT_INTERRUPTED;
    return code ? EXIT_BROKEN : batch_has_answered_all(eval) ? 0 : EXIT_UNSOLVED;
}

static int run_batch(const Arguments *arguments) {
    const char *path = options_text(arguments->options, OPTION_ANSWERS_FILE);
    if (!path && !options_switch(arguments->options, OPTION_EVAL_DRY_RUN))
        return print_error(
            EXIT_USAGE,
            "batch needs -o FILE: a .csv, .tsv or .jsonl file, or - for standard output");
    options_set(arguments->options, OPTION_BATCH, "on", NULL);
    return data_command_run(arguments, answer_rows, NULL);
}

const Command batch_command = {
    .name = "batch",
    .summary = "answer every row of a file, in a new column",
    .usage = "batch TASK [DATA] -o FILE [OPTIONS]",
    .about =
        "Answers every row of DATA, and writes the rows to FILE with their answer, agreement and\n"
        "status. DATA is CSV, TSV, an .xlsx workbook, JSON or plain lines; without it, or with\n"
        "-, standard input is read. After a Ctrl-C, the same command goes on.",
    .example =
        "reckon batch ask examples/tickets/tickets.csv -o sorted.csv --question \"What is this ticket about?\" "
        "--choices billing,bug,account",
    .scope = COMMAND_BATCH,
    .uses_model = true,
    .least_words = 1,
    .most_words = 2,
    .run = run_batch};
