#include "base/error.h"
#include "base/text.h"
#include "cli/address_space.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "reckon.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(char **words);
    const char *summary;
} commands[] = {
    {"solve", command_solve, "solve one problem"},
    {"improve", command_improve, "change files until a check passes or its score rises"},
    {"eval", command_eval, "compare strategies on a data set"},
    {"tune", command_tune, "pick the strategy that pays on a data set"},
    {"show", command_show, "draw a stored run as text, JSON, DOT or a web page"},
    {"runs", command_runs, "list, delete and merge stored runs"},
    {"serve", command_serve, "serve searches to OpenAI clients, and runs to a browser"},
    {"mcp", command_mcp, "serve searches to an MCP client"},
    {"tasks", command_tasks, "list the built-in tasks, or print one to copy and edit"},
};

static void print_help(FILE *stream) {
    fputs("Reckon gets better answers from a language model by searching over its thoughts.\n\n"
          "Usage: reckon COMMAND [OPTIONS]\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`reckon COMMAND --help` has the details; `reckon --version` the version.\n\n"
          "Example:\n  reckon solve game24 \"4 9 10 13\"\n",
          stream);
}

static int dispatch(char **words) {
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i].name;
    if (!words[0]) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (text_index(words[0], (const char *const[]){"--help", "-h", "help", NULL}) >= 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("reckon %s\n%s", reckon_version(), reckon_back_ends());
        return 0;
    }
    int index = text_index(words[0], names);
    if (index >= 0)
        return commands[index].run(words + 1);
    g_autoptr(GError) error = NULL;
    fail_unknown(&error, "command", words[0], names);
    return print_error(EXIT_USAGE, "%s", error->message);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
    address_space_respect_limit();
    int code = dispatch(argv + MIN(argc, 1));
    if (fflush(stdout) != 0 || ferror(stdout))
        return print_error(EXIT_BROKEN, "cannot write the output: %s", g_strerror(errno));
    return code;
}
