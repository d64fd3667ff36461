// `reckon export`: the stored runs as training data.
#include "cli/command.h"
#include "cli/terminal.h"

#include <string.h>

static reckon_code print_lines(reckon_export *data, reckon_error **error) {
    for (;;) {
        const char *line = NULL;
        reckon_code code = reckon_export_next(data, &line, error);
        if (!line || ferror(stdout))
            return code;
        write_output(line, NULL);
        putchar('\n');
    }
}

static int run_export(const Arguments *arguments) {
    const char *format = options_text(arguments->options, OPTION_EXPORT_FORMAT);
    const char *path = options_text(arguments->options, OPTION_OUTPUT);
    if (!format)
        return print_error(EXIT_USAGE, "give --format sft, dpo, kto or steps");
    g_autofree const char **ids = g_new0(const char *, arguments->words->len + 1);
    for (guint i = 0; i < arguments->words->len; i++)
        ids[i] = arguments_word(arguments, i);
    g_autoptr(reckon_store) store = NULL;
    reckon_export *data = NULL;
    reckon_error *error = NULL;
    reckon_code code = reckon_store_open(&store, arguments->options, &error);
    if (!code)
        code = reckon_export_new(&data, store, format, *ids ? ids : NULL,
                                 options_text(arguments->options, OPTION_EXPORT_TASK), &error);
    if (!code)
        code = path && strcmp(path, "-") != 0 ? reckon_export_write(data, path, &error)
                                              : print_lines(data, &error);
    if (!code && fflush(stdout) == 0 && !ferror(stdout))
        print_error(0, "%s", reckon_export_summary(data));
    reckon_export_free(data);
    return code ? print_failure(code, error) : 0;
}

const Command export_command = {
    .name = "export",
    .summary = "write what stored runs verified as training data",
    .usage = "export [RUN...] --format sft|dpo|kto|steps [OPTIONS]",
    .about =
        "Writes JSON lines in TRL's formats, by default from all stored runs. A reply is right\n"
        "if an exact check passed or its label agreed. Nothing unverified is written.",
    .example = "reckon export --format sft -o train.jsonl",
    .scope = COMMAND_EXPORT,
    .most_words = G_MAXUINT,
    .run = run_export};
