#include "process/run/child.h"

#include "base/error.h"
#include "base/limits.h"
#include "process/sandbox/file_broker.h"
#include "process/sandbox/scratch.h"
#include "process/toolchains/toolchains.h"

#include <errno.h>
#include <glib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

// The limits that hold for all of a command's processes together, which the kernel keeps only in a
// control group. They are looked at every few milliseconds, so they can be passed by a little.

typedef struct {
    guint threads;
    gint64 resident, unnamed; // bytes
    bool divides_shared_pages;
    guint most_threads; // past which it looks no further
} Footprint;

static char *read_about(const char *process, const char *file) {
    g_autofree char *path = g_build_filename("/proc", process, file, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

// Of the files that it holds open and no folder lists.
static gint64 unnamed_bytes(const char *process) {
    g_autofree char *folder = g_build_filename("/proc", process, "fd", NULL);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    gint64 bytes = 0;
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        bytes += !g_str_equal(name, "0") && stat(path, &status) == 0 && !status.st_nlink
                     ? status.st_size
                     : 0;
    }
    return bytes;
}

// Forked processes share most of their pages. The proportional set size counts each page once, but
// is slow to read, and a process can hide it.
static gint64 resident_bytes(const char *process, bool divides_shared_pages) {
    g_autofree char *rollup = divides_shared_pages ? read_about(process, "smaps_rollup") : NULL;
    const char *proportional = rollup ? strstr(rollup, "\nPss:") : NULL;
    if (proportional)
        return g_ascii_strtoll(proportional + strlen("\nPss:"), NULL, 10) * 1024;
    g_autofree char *pages = read_about(process, "statm");
    const char *resident = strchr(pages, ' ');
    return resident ? g_ascii_strtoll(resident, NULL, 10) * getpagesize() : 0;
}

// Adds the process's descendants, and unless it is the supervisor, itself.
static void add_tree(Footprint *total, const char *process, bool counts) {
    total->resident += counts ? resident_bytes(process, total->divides_shared_pages) : 0;
    total->unnamed += counts ? unnamed_bytes(process) : 0;
    g_autofree char *tasks = g_build_filename("/proc", process, "task", NULL);
    g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);
    for (const char *thread;
         threads && total->threads <= total->most_threads && (thread = g_dir_read_name(threads));) {
        total->threads += counts;
        g_autofree char *file = g_build_filename("task", thread, "children", NULL);
        g_autofree char *list = read_about(process, file);
        g_auto(GStrv) children = g_strsplit(list, " ", -1);
        for (char **child = children; *child && total->threads <= total->most_threads; child++)
            add_tree(total, *child, true);
    }
}

static Footprint footprint_of(const ChildProcess *child) {
    const SandboxLimits *limits = &child->sandbox->limits;
    Footprint total = {.most_threads = limits->threads};
    g_autofree char *root = g_strdup_printf("%d", child->supervisor);
    add_tree(&total, root, false);
    if (total.resident > limits->memory) {
        total = (Footprint){.divides_shared_pages = true, .most_threads = limits->threads};
        add_tree(&total, root, false);
    }
    return total;
}

// A copy may have many files, so they are counted less often than its processes.
static bool has_too_many_files(ChildProcess *child) {
    enum { RESTS = 9 }; // times as long as a count took
    const Sandbox *sandbox = child->sandbox;
    gint64 started = g_get_monotonic_time();
    if (started < child->next_count)
        return false;
    gint64 given = sandbox->copy ? working_copy_places(sandbox->copy)->bytes : 0;
    bool is_overfull = scratch_is_overfull(sandbox->scratch, sandbox->limits.all_files + given);
    gint64 now = g_get_monotonic_time();
    child->next_count = sandbox->copy ? now + RESTS * (now - started) : 0;
    return is_overfull;
}

// Which limit it has passed, in words; or NULL.
static char *limit_passed_by(ChildProcess *child) {
    const SandboxLimits *limits = &child->sandbox->limits;
    Footprint total = footprint_of(child);
    if (total.threads > limits->threads)
        return g_strdup_printf("it was stopped at the limit of %u processes and threads",
                               limits->threads);
    if (total.resident > limits->memory)
        return g_strdup_printf("it was stopped at the limit of %d MiB of memory",
                               (int)(limits->memory >> 20));
    if (total.unnamed > limits->all_files || has_too_many_files(child))
        return g_strdup_printf("it was stopped at the limit of %d MiB of files",
                               (int)(limits->all_files >> 20));
    return NULL;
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

static void take_from_sandbox(GStrv *environment, const Sandbox *sandbox, char *const *variables) {
    for (; *variables; variables++) {
        g_autofree char *name = g_strndup(*variables, strcspn(*variables, "="));
        *environment = g_environ_setenv(*environment, name,
                                        g_environ_getenv(sandbox->environment, name), TRUE);
    }
}

static GStrv environment_for(const Subprocess *command, const Sandbox *sandbox) {
    if (sandbox && !command->runs_as_for_user)
        return g_strdupv(sandbox->environment);
    GStrv environment = environment_without_keys(command);
    if (sandbox) {
        take_from_sandbox(&environment, sandbox, (char *[]){"TMPDIR", NULL});
        take_from_sandbox(&environment, sandbox, command->toolchains->variables);
        take_from_sandbox(&environment, sandbox, command->variables);
    }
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

static bool spawn(ChildProcess *child, const Subprocess *command, int input, const char *what,
                  GError **error) {
    const Sandbox *sandbox = child->sandbox;
    int lifeline[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) != 0)
        return fail(error, ERROR_CHECK, "cannot run %s: %s", what, g_strerror(errno));
    g_auto(GStrv) environment = environment_for(command, sandbox);
    g_autoptr(GError) cause = NULL;
    bool is_running = g_spawn_async_with_pipes_and_fds(
        sandbox ? sandbox_folder(sandbox) : command->folder,
        (const char *const *)(sandbox ? sandbox->argv : command->argv),
        (const char *const *)environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
        start_supervisor, &(Launch){lifeline[1], sandbox}, input, -1, -1,
        sandbox ? &sandbox->filter : NULL, &(int){SANDBOX_FILTER}, sandbox && sandbox->filter >= 0,
        &child->supervisor, NULL, &child->streams[CHILD_OUTPUT].fd,
        &child->streams[CHILD_ERRORS].fd, &cause);
    close(lifeline[1]);
    child->streams[CHILD_LIFELINE].fd = lifeline[0];
    if (is_running && sandbox && sandbox->broker[0] >= 0)
        child->streams[CHILD_FILE_CALLS].fd = file_broker_receive(sandbox->broker[0]);
    return is_running || fail(error, ERROR_CHECK, "cannot run %s: %s", what, cause->message);
}

static gint64 after_a_nap(void) {
    return g_get_monotonic_time() + CHILD_NAP_MS * G_TIME_SPAN_MILLISECOND;
}

ChildProcess *child_start(const Subprocess *command, int input, const char *what, GError **error) {
    g_autoptr(ChildProcess) child = g_new0(ChildProcess, 1);
    for (int i = 0; i < CHILD_STREAMS; i++)
        child->streams[i] = (struct pollfd){-1, POLLIN};
    if ((command->confinement && !(child->sandbox = sandbox_new(command, error))) ||
        !spawn(child, command, input, what, error))
        return NULL;
    child->next_look = command->confinement == CONFINEMENT_ON ? after_a_nap() : G_MAXINT64;
    return g_steal_pointer(&child);
}

void child_free(ChildProcess *child) {
    if (!child)
        return;
    if (child->supervisor)
        child_end(child, &(int){0});
    for (int i = 0; i < CHILD_STREAMS; i++)
        if (child->streams[i].fd >= 0)
            close(child->streams[i].fd);
    sandbox_free(child->sandbox);
    g_free(child);
}

void child_read(ChildProcess *child, int stream, GString *text) {
    char block[16384];
    ssize_t size = TEMP_FAILURE_RETRY(read(child->streams[stream].fd, block, sizeof block));
    if (size > 0) {
        g_string_append_len(text, block, size);
    } else {
        close(child->streams[stream].fd);
        child->streams[stream].fd = -1;
    }
}

void child_answer(ChildProcess *child) {
    if (child->streams[CHILD_FILE_CALLS].revents & POLLIN)
        file_broker_answer(child->streams[CHILD_FILE_CALLS].fd, child->sandbox->scratch,
                           child->supervisor);
}

// The middle goes, as a report or the cause of a crash comes last.
void child_trim_output(GString *text) {
    static const char gap[] = OUTPUT_GAP;
    enum { HEAD = LIMIT_CHECK_OUTPUT_BYTES / 2 };
    if (text->len <= LIMIT_CHECK_OUTPUT_BYTES)
        return;
    g_string_erase(text, HEAD, (gssize)(text->len - LIMIT_CHECK_OUTPUT_BYTES));
    g_string_overwrite(text, HEAD - strlen(gap), gap);
}

bool child_has_ended(const ChildProcess *child) {
    return child->streams[CHILD_LIFELINE].revents;
}

char *child_passed_limit(ChildProcess *child) {
    if (g_get_monotonic_time() < child->next_look)
        return NULL;
    char *passed_limit = limit_passed_by(child);
    child->next_look = after_a_nap();
    return passed_limit;
}

bool child_end(ChildProcess *child, int *status) {
    int lifeline = child->streams[CHILD_LIFELINE].fd;
    int raw = 0;
    shutdown(lifeline, SHUT_WR);
    ssize_t size = TEMP_FAILURE_RETRY(recv(lifeline, &raw, sizeof raw, MSG_WAITALL));
    TEMP_FAILURE_RETRY(waitpid(child->supervisor, NULL, 0));
    child->supervisor = 0;
    *status = WIFEXITED(raw) ? WEXITSTATUS(raw) : -WTERMSIG(raw);
    return size == sizeof raw;
}
