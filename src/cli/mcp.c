// `reckon mcp`
#include "mcp/mcp.h"

#include "cli/commands.h"
#include "cli/serving.h"
#include "cli/terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static atomic_bool interrupted;

static void interrupt(int signal_number) {
    interrupted = true;
}

// The model is loaded at the first call, as a client gives a server only seconds to start.
static int serve(const Arguments *arguments) {
    McpOptions options = {STDIN_FILENO, .log = serving_log, .interrupted = &interrupted};
    g_autoptr(GError) error = NULL;
    g_auto(Catalog) catalog = {0};
    const GPtrArray *models = arguments->flags[FLAG_MODEL].given;
    if (models && models->len > 1)
        return print_error(EXIT_USAGE, "mcp takes one model; start a server for each");
    // Whatever a library prints then goes to standard error.
    options.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGPIPE, SIG_IGN);
    on_interrupt(interrupt);
    bool has_served =
        serving_open(arguments, &catalog, &options.parallel, &options.queue, &error) &&
        mcp_serve(&catalog, &options, &error);
    return has_served ? 0 : print_gerror(error);
}

int command_mcp(char **words) {
    Flag flags[] = {SERVING_FLAGS("the model that searches")};
    g_auto(Arguments) arguments = {
        .usage = "mcp [OPTIONS]",
        .about =
            "Serves searches to an MCP client, on standard input and output. The tool `solve` takes\n"
            "any task by its name, and each task file is a tool of its own. A call's budget is by\n"
            "default calls=1000,tokens=2000000,seconds=570.",
        .example = "reckon mcp -m ollama/qwen3:4b --task examples/ladder/ladder.yaml",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .options = reckon_options_new()};
    int exit_code = 0;
    return arguments_parse(&arguments, words, &exit_code) ? serve(&arguments) : exit_code;
}
