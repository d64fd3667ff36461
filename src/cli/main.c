#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const Command *const commands[] = {
    &ask_command,   &chat_command,  &solve_command,  &improve_command,
    &batch_command, &eval_command,  &tune_command,   &learn_command,
    &show_command,  &runs_command,  &export_command, &serve_command,
    &mcp_command,   &tasks_command, &models_command, &doctor_command};

static void print_help(FILE *stream) {
    fputs("Reckon gets better answers from a language model by searching over its thoughts.\n\n"
          "Usage: reckon COMMAND [OPTIONS]\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`reckon COMMAND --help` has the details; `reckon --version` the version.\n\n"
          "Example:\n  reckon ask \"What is the capital of Australia?\"\n",
          stream);
}

static int dispatch(char **words) {
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i]->name;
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
        return command_run(commands[index], words + 1);
    g_autoptr(GError) error = NULL;
    fail_unknown(&error, "command", words[0], names);
    return print_error(EXIT_USAGE, "%s", error->message);
}

static void give_up(const char *domain, GLogLevelFlags level, const char *message, void *unused) {
    fprintf(stderr,
            "reckon: %s. The address space is limited: raise `ulimit -v`, or lower --parallel\n",
            message);
    _exit(EXIT_BROKEN);
}

// Under `ulimit -v`, makes threads reserve less, and says so if memory runs out.
// Left alone, each thread reserves 8 MB for its stack and 64 MB for an arena.
static void respect_address_space_limit(void) {
    enum { STACK_BYTES = 1 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, give_up, NULL);
    g_log_set_handler(NULL, G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, give_up, NULL);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
    respect_address_space_limit();
    int code = dispatch(argv + MIN(argc, 1));
    terminal_clear_status();
    if (fflush(stdout) != 0 || ferror(stdout))
        return print_error(EXIT_BROKEN, "cannot write the output: %s", g_strerror(errno));
    return code;
}
