// `reckon ask`: one question, with no task to name.
#include "base/pattern.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/one_run.h"
#include "cli/terminal.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_piped_input(void) {
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode);
}

static int refuse_file(const char *path, const char *question) {
    PATTERN(table, "(?i)\\.(?:xls[xm]|db|sqlite3?)\\z");
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    if (!g_str_equal(path, "-") && !g_file_test(path, G_FILE_TEST_EXISTS))
        return print_error(EXIT_USAGE, "there is no file '%s'; %s", shown,
                           strchr(question, ' ') ? "check its path"
                                                 : "put quotes around the question");
    if (!pattern_matches(&table, shown))
        return 0;
    g_autofree char *quoted = g_shell_quote(shown);
    return print_error(EXIT_USAGE,
                       "%s holds tables; ask about them with `reckon solve sql --field database=%s "
                       "--field question=...`",
                       shown, quoted);
}

// Makes each file a --field, so that it is read as `solve` reads it. Returns the exit code.
static int name_document(const Arguments *arguments) {
    for (guint i = 1; i < arguments->words->len; i++) {
        g_autofree char *field = g_strconcat("document=@", arguments_word(arguments, i), NULL);
        g_autoptr(GError) error = NULL;
        if (refuse_file(arguments_word(arguments, i), arguments_word(arguments, 0)))
            return EXIT_USAGE;
        if (!options_set(arguments->options, OPTION_FIELD, field, &error))
            return print_gerror(error);
    }
    if (arguments->words->len == 1 && has_piped_input())
        options_set(arguments->options, OPTION_FIELD, "document=@-", NULL);
    return 0;
}

static int run_ask(const Arguments *arguments) {
    reckon_options *options = arguments->options;
    const char *question = arguments_word(arguments, 0);
    if (!question && !has_piped_input())
        return print_error(EXIT_USAGE,
                           "give a question, as in `reckon ask \"Why is ice slippery?\"`");
    if (name_document(arguments))
        return EXIT_USAGE;
    if (!question)
        options_set(options, OPTION_FIELD, "question=@-", NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, "ask");
    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_autoptr(reckon_run) run = NULL;
    reckon_error *error = NULL;
    reckon_code code = load_task(&task, &(Arguments){options, words}, &error);
    if (!code)
        code = open_run(&run, &engine, task, options, &error);
    if (!code && question)
        code = reckon_run_set_input(run, "question", question, &error);
    if (code)
        return print_failure(code, error);
    run_make_conversational(run);
    if (terminal_is_live() && arguments->words->len > 1)
        terminal_status("opening the files", NULL);
    int exit_code = options_list(options, OPTION_FIELD) ? gather_input(run, NULL, options) : 0;
    return exit_code ? exit_code : plan_or_solve(run, options, REPORT_BRIEF);
}

const Command ask_command = {
    .name = "ask",
    .summary = "answer a question, or one about files",
    .usage = "ask QUESTION [FILE...] [OPTIONS]",
    .about =
        "Answers a question. The files and folders, or else piped text, are what it is about.\n"
        "An easy question gets one reply. A sum, a puzzle or a long document gets a search.",
    .example = "reckon ask \"What is the capital of Australia?\"",
    .scope = COMMAND_ASK,
    .uses_model = true,
    .lists_strategies = true,
    .most_words = G_MAXUINT,
    .run = run_ask};
