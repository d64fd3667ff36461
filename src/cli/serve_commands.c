// `reckon serve` and `reckon mcp`: searches for other programs.
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "mcp/mcp.h"
#include "server/server.h"

#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum { PORT = 8024, CLIENT_TIMEOUT = 30, LEAST_PARALLEL = 64, QUEUE = 512 };

static atomic_bool interrupted;
static sem_t told_to_stop;

static void interrupt(int signal_number) {
    interrupted = true;
    sem_post(&told_to_stop);
}

static void catch_interrupt(void) {
    sem_init(&told_to_stop, 0, 0);
    on_interrupt(interrupt);
}

static void log_line(const char *text) {
    print_error(0, "%s", text);
}

static bool open_catalog(reckon_options *given, Catalog *catalog, guint *parallel, guint *queue,
                         GError **error) {
    if (options_text(given, OPTION_NO_SANDBOX)) {
        fail(error, ERROR_USAGE,
             "a server does not take --no-sandbox: its clients steer what the model writes");
        return false;
    }
    reckon_options_set(given, "no-sandbox", "off", NULL); // whatever the config file says
    if (!catalog_open(catalog, given, options_list(given, OPTION_SERVED_MODELS),
                      options_list(given, OPTION_SERVED_TASKS), error))
        return false;
    *parallel = (guint)options_count(
        given, OPTION_SEARCHES, MAX(catalog_default_engine(catalog)->concurrency, LEAST_PARALLEL));
    *queue = (guint)options_count(given, OPTION_QUEUE, QUEUE);
    return true;
}

// So that a model that cannot be loaded is found now, and no client waits for a download.
static bool load_models(const Catalog *catalog, GError **error) {
    Progress progress = {0};
    reckon_observer_table observer = {RECKON_TABLE_VERSION, &progress, .watch = report_event};
    reckon_error *failure = NULL;
    for (guint i = 0; i < catalog->engines->len && !failure; i++)
        reckon_engine_load(catalog->engines->pdata[i], &observer, &failure);
    progress_clear(&progress);
    return take_failure(failure, error);
}

static bool check_origins(const GPtrArray *origins, GError **error) {
    PATTERN(origin, "^[A-Za-z][-+.\\w]*://[^/*\\s]+\\z");
    for (guint i = 0; origins && i < origins->len; i++)
        if (!g_str_is_ascii(origins->pdata[i]) || !pattern_matches(&origin, origins->pdata[i]))
            return fail(error, ERROR_USAGE,
                        "--allow-origin takes one origin with no path, such as app://obsidian.md");
    return true;
}

static int run_serve(const Arguments *arguments) {
    reckon_options *given = arguments->options;
    const char *host = options_text(given, OPTION_HOST);
    g_autofree char *key = text_from_environment("RECKON_API_KEY");
    ServerOptions options = {.host = host ? host : "127.0.0.1",
                             .port = (guint)options_count(given, OPTION_PORT, PORT),
                             .key = key,
                             .client_timeout =
                                 (guint)options_count(given, OPTION_CLIENT_TIMEOUT, CLIENT_TIMEOUT),
                             .log = log_line,
                             .origins = options_list(given, OPTION_ALLOW_ORIGIN)};
    g_autoptr(GError) error = NULL;
    g_auto(Catalog) catalog = {0};
    if (!check_origins(options.origins, &error) || !server_check_address(&options, &error) ||
        !open_catalog(given, &catalog, &options.parallel, &options.queue, &error) ||
        !load_models(&catalog, &error))
        return print_gerror(error);
    catch_interrupt();
    Server *server = server_start(&catalog, &options, &error);
    if (!server)
        return print_gerror(error);
    print_error(0, "listening on %s/v1, with the runs at %s/", server_url(server),
                server_url(server));
    while (sem_timedwait(&told_to_stop, &(struct timespec){time(NULL) + 2}) != 0)
        server_drop_slow_clients(server);
    on_interrupt(NULL);
    print_error(0, "finishing the requests under way; a second signal ends them");
    server_finish(server);
    return 0;
}

const Command serve_command = {
    .name = "serve",
    .summary = "serve searches to OpenAI clients, and runs to a browser",
    .usage = "serve [OPTIONS]",
    .about =
        "Serves searches to any OpenAI client, and shows the stored runs in a browser. A request's\n"
        "model is [TASK/]STRATEGY[@MODEL], such as chat/cot-sc:n=5 or game24/tot-bfs. If RECKON_API_KEY\n"
        "is set, clients must send it. A request's budget is by default\n"
        "calls=1000,tokens=2000000, and seconds=570 unless it is streamed.",
    .example = "reckon serve -m ollama/qwen3:4b --task examples/ladder/ladder.yaml",
    .scope = COMMAND_SERVE,
    .uses_model = true,
    .run = run_serve};

// The model is loaded at the first call, as a client gives a server only seconds to start.
static int run_mcp(const Arguments *arguments) {
    McpOptions options = {STDIN_FILENO, .log = log_line, .interrupted = &interrupted};
    g_autoptr(GError) error = NULL;
    g_auto(Catalog) catalog = {0};
    const GPtrArray *models = options_list(arguments->options, OPTION_SERVED_MODELS);
    if (models && models->len > 1)
        return print_error(EXIT_USAGE, "mcp takes one model; start a server for each");
    // Whatever a library prints then goes to standard error.
    options.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGPIPE, SIG_IGN);
    catch_interrupt();
    bool has_served =
        open_catalog(arguments->options, &catalog, &options.parallel, &options.queue, &error) &&
        mcp_serve(&catalog, &options, &error);
    return has_served ? 0 : print_gerror(error);
}

const Command mcp_command = {
    .name = "mcp",
    .summary = "serve searches to an MCP client",
    .usage = "mcp [OPTIONS]",
    .about =
        "Serves searches to an MCP client, on standard input and output. The tool `solve` takes\n"
        "any task by its name, and each task file is a tool of its own. A call's budget is by\n"
        "default calls=1000,tokens=2000000,seconds=570.",
    .example = "reckon mcp -m ollama/qwen3:4b --task examples/ladder/ladder.yaml",
    .scope = COMMAND_MCP,
    .uses_model = true,
    .run = run_mcp};
