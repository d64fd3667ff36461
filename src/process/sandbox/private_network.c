#include "process/sandbox/private_network.h"

#include <fcntl.h>
#include <glib.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

// The lines that keep the user's ids in a user namespace. They are made before any fork.
static char user_map[32], group_map[32];

static bool write_setting(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;
    if (file >= 0)
        close(file);
    return is_written;
}

static bool enter_as_user(void) {
    return unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", user_map) &&
           write_setting("/proc/self/gid_map", group_map);
}

bool private_network_enter(void) {
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    if (unshare(CLONE_NEWNET) != 0 && !enter_as_user())
        return false;
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_up = control >= 0 && ioctl(control, SIOCSIFFLAGS, &loopback) == 0;
    if (control >= 0)
        close(control);
    return is_up;
}

static void enter_or_exit(void *unused) {
    if (!private_network_enter())
        _exit(1);
}

// Some systems grant the namespace and then refuse its use, so a throwaway process tries it.
static void *probe(void *unused) {
    g_snprintf(user_map, sizeof user_map, "%u %u 1", geteuid(), geteuid());
    g_snprintf(group_map, sizeof group_map, "%u %u 1", getegid(), getegid());
    g_autofree char *output = NULL;
    g_spawn_sync("/", (char *[]){"/bin/sh", "-c", "echo works", NULL}, NULL,
                 G_SPAWN_STDERR_TO_DEV_NULL, enter_or_exit, NULL, &output, NULL, NULL, NULL);
    return g_strcmp0(output, "works\n") == 0 ? user_map : NULL;
}

bool private_network_is_available(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, probe, NULL) != NULL;
}
