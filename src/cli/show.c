// `reckon show`
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/store_flags.h"
#include "cli/terminal.h"

#include <string.h>

enum { FLAG_FORMAT, FLAG_OUTPUT, FLAG_STORE, FLAG_CONFIG };

static const char *format_for(const char *path) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    bool says =
        dot && text_index(dot + 1, (const char *const[]){"json", "dot", "html", "aot", NULL}) >= 0;
    return says ? dot + 1 : "text";
}

int command_show(char **words) {
    Flag flags[] = {
        [FLAG_FORMAT] = {{"format", 0, "FORMAT",
                          "text, json, dot, html or aot (as FILE ends, else text)"}},
        [FLAG_OUTPUT] = {{"output", 'o', "FILE", "write to FILE"}},
        [FLAG_STORE] = STORE_FLAG,
        [FLAG_CONFIG] = CONFIG_FLAG,
    };
    g_auto(Arguments) arguments = {
        .usage = "show [RUN] [OPTIONS]",
        .about = "Prints a stored run, by default the latest. The start of its id is enough.",
        .example = "reckon show --format html -o run.html",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .most = 1};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    g_autoptr(reckon_store) store = NULL;
    if ((exit_code = store_flags_open(&store, &flags[FLAG_STORE], &flags[FLAG_CONFIG])))
        return exit_code;
    const char *path = flag_value(&flags[FLAG_OUTPUT]);
    if (file_is_same(reckon_store_path(store), path))
        return print_error(EXIT_USAGE, "writing %s would destroy the store", path);
    const char *format =
        flags[FLAG_FORMAT].given ? flag_value(&flags[FLAG_FORMAT]) : format_for(path);
    const char *text = NULL;
    reckon_error *error = NULL;
    reckon_code code =
        reckon_store_show(store, arguments_word(&arguments, 0), format, &text, &error);
    return code ? print_failure(code, error) : write_output(text, path);
}
