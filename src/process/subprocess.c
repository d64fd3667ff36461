#include "process/subprocess.h"

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "process/sandbox.h"
#include "process/supervisor.h"
#include "process/watchdog.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 2, LIFELINE = STREAMS, LONGEST_NAP_MS = 10 };

Subprocess *subprocess_new(char *const *argv, const char *folder, const char *input,
                           double timeout) {
    Subprocess *command = g_new(Subprocess, 1);
    *command = (Subprocess){g_strdupv((char **)argv), g_strdup(folder), g_strdup(input),
                            .timeout = timeout};
    return command;
}

void subprocess_free(Subprocess *command) {
    if (!command)
        return;
    g_strfreev(command->argv);
    g_free(command->folder);
    g_free(command->purpose);
    g_free(command->input);
    g_free(command->question);
    g_free(command);
}

void subprocess_result_free(SubprocessResult *result) {
    if (!result)
        return;
    g_free(result->output);
    g_free(result->errors);
    g_free(result);
}

// A check may run what a model wrote, and what it prints is stored and sent on as feedback.
static GStrv environment_without_keys(const Subprocess *command) {
    GStrv environment = g_environ_unsetenv(g_get_environ(), "HF_TOKEN");
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_suffix(*name, "_API_KEY"))
            environment = g_environ_unsetenv(environment, *name);
    for (size_t i = 0; i < G_N_ELEMENTS(command->hidden); i++)
        if (command->hidden[i])
            environment = g_environ_unsetenv(environment, command->hidden[i]);
    return environment;
}

typedef struct {
    int lifeline;
    const Sandbox *sandbox; // may be NULL
} Launch;

static void start_supervisor(void *payload) {
    const Launch *launch = payload;
    supervisor_start(launch->lifeline);
    if (launch->sandbox)
        sandbox_enter(launch->sandbox);
}

// Standard input is a file, so a program that never reads it cannot block us or raise SIGPIPE.
static bool spawn(const Subprocess *command, const Sandbox *sandbox, GPid *pid,
                  struct pollfd *streams, GError **error) {
    g_autoptr(FILE) input = tmpfile();
    if (!input || fprintf(input, "%s\n", command->input) < 0 || fseek(input, 0, SEEK_SET) != 0)
        return fail(error, ERROR_CHECK, "cannot write the check's input to a temporary file: %s",
                    g_strerror(errno));
    int lifeline[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) != 0)
        return fail(error, ERROR_CHECK, "cannot run the check: %s", g_strerror(errno));
    g_auto(GStrv) environment =
        sandbox ? g_strdupv(sandbox->environment) : environment_without_keys(command);
    g_autoptr(GError) fault = NULL;
    bool is_running = g_spawn_async_with_pipes_and_fds(
        sandbox ? sandbox->scratch : command->folder,
        (const char *const *)(sandbox ? sandbox->argv : command->argv),
        (const char *const *)environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
        start_supervisor, &(Launch){lifeline[1], sandbox}, fileno(input), -1, -1,
        sandbox ? &sandbox->filter : NULL, &(int){SANDBOX_FILTER}, sandbox && sandbox->filter >= 0,
        pid, NULL, &streams[0].fd, &streams[1].fd, &fault);
    close(lifeline[1]);
    streams[LIFELINE].fd = lifeline[0];
    if (!is_running)
        close(lifeline[0]);
    return is_running || fail(error, ERROR_CHECK, "cannot run the check: %s", fault->message);
}

// The middle goes, as a report or the cause of a crash comes last.
static void keep_within_cap(GString *text) {
    static const char gap[] = "\n[...]\n";
    enum { HEAD = LIMIT_CHECK_OUTPUT_BYTES / 2 };
    if (text->len <= LIMIT_CHECK_OUTPUT_BYTES)
        return;
    g_string_erase(text, HEAD, (gssize)(text->len - LIMIT_CHECK_OUTPUT_BYTES));
    g_string_overwrite(text, HEAD - strlen(gap), gap);
}

// Returns whether there was any output.
static bool collect(struct pollfd *streams, GString **texts, int wait_ms) {
    bool any = false;
    if (poll(streams, STREAMS + 1, wait_ms) <= 0)
        return false;
    for (int i = 0; i < STREAMS; i++) {
        if (!streams[i].revents)
            continue;
        char block[16384];
        ssize_t size = read(streams[i].fd, block, sizeof block);
        any = true;
        if (size > 0) {
            keep_within_cap(g_string_append_len(texts[i], block, size));
        } else {
            close(streams[i].fd);
            streams[i].fd = -1;
        }
    }
    return any;
}

// Has the supervisor end all that is left, and waits for that. Returns whether it told the status.
static bool finish(GPid supervisor, int lifeline, int *status) {
    shutdown(lifeline, SHUT_WR);
    ssize_t size = TEMP_FAILURE_RETRY(recv(lifeline, status, sizeof *status, MSG_WAITALL));
    TEMP_FAILURE_RETRY(waitpid(supervisor, NULL, 0));
    return size == sizeof *status;
}

static char *take_text(GString *bytes) {
    char *text = g_utf8_make_valid(bytes->str, (gssize)bytes->len);
    g_string_free(bytes, TRUE);
    return text;
}

// Until the program ends, is cancelled or runs out of time. Returns any other limit that it passed.
static char *watch(const Subprocess *command, const Sandbox *sandbox, GPid supervisor,
                   struct pollfd *streams, GString **texts, const atomic_bool *cancelled) {
    gint64 now = g_get_monotonic_time();
    gint64 deadline = now + (gint64)(command->timeout * G_USEC_PER_SEC);
    char *complaint = NULL;
    for (gint64 looked = now;
         !streams[LIFELINE].revents && !*cancelled && now < deadline && !complaint;) {
        collect(streams, texts, LONGEST_NAP_MS);
        now = g_get_monotonic_time();
        if (command->confinement != CONFINEMENT_ON || now - looked < LONGEST_NAP_MS * 1000)
            continue;
        complaint = watchdog_complaint(supervisor, sandbox->scratch);
        looked = g_get_monotonic_time();
    }
    return complaint;
}

SubprocessResult *subprocess_run(const Subprocess *command, const atomic_bool *cancelled,
                                 GError **error) {
    GPid supervisor = 0;
    struct pollfd streams[] = {
        {.events = POLLIN}, {.events = POLLIN}, [LIFELINE] = {.events = POLLIN}};
    g_autoptr(Sandbox) sandbox = command->confinement ? sandbox_new(command, error) : NULL;
    if ((command->confinement && !sandbox) || !spawn(command, sandbox, &supervisor, streams, error))
        return NULL;
    GString *texts[STREAMS] = {g_string_new(NULL), g_string_new(NULL)};
    g_autofree char *complaint = watch(command, sandbox, supervisor, streams, texts, cancelled);
    bool exited = streams[LIFELINE].revents || complaint;
    int status = 0;
    bool has_status = finish(supervisor, streams[LIFELINE].fd, &status);
    enum { BLOCKS_IN_A_PIPE = 64 };
    for (int i = 0; i < BLOCKS_IN_A_PIPE && collect(streams, texts, 0); i++)
        continue;
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        if (streams[i].fd >= 0)
            close(streams[i].fd);
    if (complaint) {
        g_string_assign(texts[0], complaint);
        status = W_EXITCODE(1, 0);
    }
    SubprocessResult *result = g_new(SubprocessResult, 1);
    *result =
        (SubprocessResult){.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
                           .timed_out = !exited,
                           .output = take_text(texts[0]),
                           .errors = take_text(texts[1])};
    if (!exited && *cancelled)
        fail(error, ERROR_CANCELLED, "cancelled");
    else if (!has_status)
        fail(error, ERROR_CHECK, "the exit status of the check `%s` cannot be had",
             command->argv[0]);
    else
        return result;
    subprocess_result_free(result);
    return NULL;
}
