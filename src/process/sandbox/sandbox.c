#include "process/sandbox/sandbox.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "process/sandbox/file_broker.h"
#include "process/sandbox/landlock.h"
#include "process/sandbox/private_network.h"
#include "process/sandbox/scratch.h"
#include "process/sandbox/syscall_filter.h"
#include "process/toolchains/toolchains.h"
#include "process/workcopy/listing.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom",
                                      NULL};

// For looking up "localhost", and ports by their names.
static const char *const network_names[] = {"/etc/hosts", "/etc/nsswitch.conf", "/etc/services",
                                            "/etc/protocols", NULL};

static const SandboxLimits program_limits = {LIMIT_SANDBOX_THREADS, LIMIT_SANDBOX_MEMORY_BYTES,
                                             LIMIT_SANDBOX_FILE_BYTES, LIMIT_SANDBOX_SCRATCH_BYTES};
static const SandboxLimits build_limits = {
    LIMIT_BUILD_THREADS, (gint64)LIMIT_BUILD_MEMORY_MIB << 20, (gint64)LIMIT_BUILD_FILE_MIB << 20,
    (gint64)LIMIT_BUILD_SCRATCH_MIB << 20};

// Its /proc shows only the processes inside.
static GStrv under_bubblewrap(const GPtrArray *readable, const Sandbox *sandbox, bool has_proc,
                              char *const *argv) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop",
                            "ALL", NULL);
    for (guint i = 0; i < readable->len; i++)
        g_strv_builder_add_many(words, "--ro-bind-try", readable->pdata[i], readable->pdata[i],
                                NULL);
    for (const char *const *device = devices; *device; device++)
        g_strv_builder_add_many(words, "--dev-bind", *device, *device, NULL);
    if (has_proc)
        g_strv_builder_add_many(words, "--proc", "/proc", "--remount-ro", "/proc", NULL);
    if (sandbox)
        g_strv_builder_add_many(words, "--bind", sandbox->scratch, sandbox->scratch, "--chdir",
                                sandbox_folder(sandbox), "--seccomp", "3", NULL);
    g_strv_builder_add_many(words, "--remount-ro", "/", "--", NULL);
    g_strv_builder_addv(words, (const char **)argv);
    return g_strv_builder_end(words);
}

// In a container it may work, and yet be unable to mount /proc.
static bool bubblewrap_works(bool with_proc) {
    static _Atomic int works[] = {-1, -1};
    if (works[with_proc] < 0) {
        g_autoptr(GPtrArray) readable = system_paths("true");
        g_auto(GStrv) argv =
            under_bubblewrap(readable, NULL, with_proc, (char *[]){"echo", "works", NULL});
        g_autofree char *output = NULL;
        g_spawn_sync("/", argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                     &output, NULL, NULL, NULL);
        works[with_proc] = g_strcmp0(output, "works\n") == 0;
    }
    return works[with_proc];
}

bool sandbox_check(GError **error) {
    bool can_watch = g_file_test("/proc/thread-self/children", G_FILE_TEST_EXISTS);
    if (can_watch && syscall_filter_is_available() &&
        (landlock_version() > 0 || bubblewrap_works(false)))
        return true;
    return fail(
        error, ERROR_USAGE,
        "this machine cannot confine what a model writes: that takes /proc, seccomp, and Landlock "
        "(Linux 5.13) or a bubblewrap that works. To run it unconfined, give --no-sandbox");
}

static GStrv minimal_environment(const char *scratch) {
    GStrv environment =
        g_environ_setenv(NULL, "PATH", g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin", TRUE);
    environment = g_environ_setenv(environment, "HOME", scratch, TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", scratch, TRUE);
    environment = g_environ_setenv(environment, "LANG", "C.UTF-8", TRUE);
    // It cannot read /etc/passwd, where a program would otherwise look its user's name up.
    environment = g_environ_setenv(environment, "USER", "sandbox", TRUE);
    environment = g_environ_setenv(environment, "LOGNAME", "sandbox", TRUE);
    // So that a set prints the same each time, and NumPy starts no thread for every core.
    environment = g_environ_setenv(environment, "PYTHONHASHSEED", "0", TRUE);
    return g_environ_setenv(environment, "OMP_NUM_THREADS", "1", TRUE);
}

static FilterKind filter_kind(const Sandbox *sandbox, bool with_modes) {
    return (with_modes ? FILTER_WITH_MODES : 0) | (sandbox->copy ? FILTER_FOR_BUILDS : 0) |
           (sandbox->has_network ? FILTER_WITH_NETWORK : 0);
}

static bool confine(Sandbox *sandbox, const Subprocess *command, GError **error) {
    if (!sandbox_check(error))
        return false;
    g_autoptr(GPtrArray) readable = system_paths(sandbox->argv[0]);
    if (command->may_read_folder)
        g_ptr_array_add(readable, g_strdup(command->folder));
    if (command->may_read_named_files)
        g_ptr_array_extend_and_steal(readable, files_named_by(command->argv, command->folder));
    for (char **path = command->readable; path && *path; path++)
        g_ptr_array_add(readable, g_strdup(*path));
    // Bubblewrap always makes such a network.
    sandbox->has_network =
        sandbox->copy && (landlock_version() <= 0 || private_network_is_available());
    for (const char *const *path = network_names; *path && sandbox->has_network; path++)
        g_ptr_array_add(readable, g_strdup(*path));
    if (landlock_version() > 0) {
        sandbox->ruleset = landlock_ruleset(readable, devices, sandbox->scratch);
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sandbox->broker);
    } else {
        g_auto(GStrv) argv = sandbox->argv;
        sandbox->argv =
            under_bubblewrap(readable, sandbox, sandbox->copy && bubblewrap_works(true), argv);
        sandbox->filter = syscall_filter_open(filter_kind(sandbox, true));
    }
    return sandbox->ruleset >= 0 || sandbox->filter >= 0 ||
           fail(error, ERROR_CHECK, "cannot set up the sandbox: %s", g_strerror(errno));
}

const char *sandbox_folder(const Sandbox *sandbox) {
    return sandbox->copy ? working_copy_places(sandbox->copy)->work : sandbox->scratch;
}

// Wherever the command or one of its variables names the user's folder, it gets the copy.
static bool aim_at_copy(Sandbox *sandbox, const Subprocess *command, GError **error) {
    const char *original = snapshot_folder(command->snapshot);
    const CopyPlaces *places = working_copy_places(sandbox->copy);
    for (char **variable = command->variables; *variable; variable++)
        environment_put(&sandbox->environment, *variable, true);
    GStrv lists[] = {sandbox->argv, sandbox->environment};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **word = lists[i]; *word; word++)
            text_replace_path(word, original, places->work);
    return toolchains_furnish(command->toolchains, places, &sandbox->environment, error);
}

static bool link_repository(const Sandbox *sandbox, const Subprocess *command, GError **error) {
    g_autofree char *real = g_build_filename(snapshot_folder(command->snapshot), ".git", NULL);
    g_autofree char *link = g_build_filename(sandbox_folder(sandbox), ".git", NULL);
    return !g_file_test(real, G_FILE_TEST_EXISTS) || symlink(real, link) == 0 ||
           fail(error, ERROR_CHECK, "cannot write %s: %s", link, file_error_text(errno));
}

Sandbox *sandbox_new(const Subprocess *command, GError **error) {
    const WorkingCopy *copy = command->copy;
    char *scratch = copy ? g_strdup(working_copy_places(copy)->root)
                         : scratch_new(command->may_read_folder ? command->folder : NULL, error);
    if (!scratch)
        return NULL;
    g_autoptr(Sandbox) sandbox = g_new(Sandbox, 1);
    *sandbox = (Sandbox){scratch,
                         g_strdupv(command->argv),
                         minimal_environment(copy ? working_copy_places(copy)->home : scratch),
                         -1,
                         -1,
                         copy,
                         {-1, -1},
                         copy ? build_limits : program_limits};
    if (copy && !aim_at_copy(sandbox, command, error))
        return NULL;
    if (command->runs_as_for_user && !link_repository(sandbox, command, error))
        return NULL;
    if (command->program) {
        g_free(sandbox->argv[0]);
        sandbox->argv[0] = g_strdup(command->program);
    }
    return command->confinement == CONFINEMENT_LIFTED || confine(sandbox, command, error)
               ? g_steal_pointer(&sandbox)
               : NULL;
}

void sandbox_free(Sandbox *sandbox) {
    if (!sandbox)
        return;
    if (MAX(sandbox->ruleset, sandbox->filter) >= 0)
        close(MAX(sandbox->ruleset, sandbox->filter));
    for (int i = 0; i < 2 && sandbox->broker[i] >= 0; i++)
        close(sandbox->broker[i]);
    if (!sandbox->copy)
        scratch_remove(sandbox->scratch);
    g_free(sandbox->scratch);
    g_strfreev(sandbox->argv);
    g_strfreev(sandbox->environment);
    g_free(sandbox);
}

static bool lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, most);
    return setrlimit(resource, &limit) == 0;
}

// With no new privileges allowed, root does not get them back from a program.
static bool drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0;
}

void sandbox_enter(const Sandbox *sandbox) {
    static const char message[] = "the sandbox could not be entered\n";
    enum { MOST_OPEN_FILES = 1024, CANNOT_RUN = 126 };
    if (sandbox->ruleset < 0 && sandbox->filter < 0)
        return;
    if (lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_NOFILE, MOST_OPEN_FILES) &&
        lower_limit(RLIMIT_FSIZE, (rlim_t)sandbox->limits.one_file) &&
        (sandbox->ruleset < 0 || !sandbox->has_network || private_network_enter()) &&
        (sandbox->ruleset < 0 || (drop_capabilities() && landlock_enter(sandbox->ruleset))) &&
        // A sanitizer reserves terabytes, so of a build only the memory in use is limited.
        (sandbox->copy || lower_limit(RLIMIT_DATA, (rlim_t)sandbox->limits.memory)) &&
        (sandbox->ruleset < 0 ||
         syscall_filter_enter(
             filter_kind(sandbox, file_broker_enter(sandbox->broker[1], sandbox->copy)))))
        return;
    _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? CANNOT_RUN + 1 : CANNOT_RUN);
}
