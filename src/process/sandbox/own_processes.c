#include "process/sandbox/own_processes.h"

#include "base/pattern.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// 0 if it has none, or is gone.
static pid_t parent_of(pid_t process) {
    static const char label[] = "\nPPid:";
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    return line ? (pid_t)g_ascii_strtoll(line + strlen(label), NULL, 10) : 0;
}

static bool descends_from(pid_t process, pid_t ancestor) {
    do
        process = parent_of(process);
    while (process && process != ancestor);
    return process != 0;
}

int own_process_file_open(const char *path, pid_t caller, pid_t supervisor) {
    PATTERN(wanted, "\\A/proc/(self|[1-9]\\d{0,7})/(maps|cmdline|environ|auxv|task"
                    "|(?:task/\\d+/)?stat(?:m|us)?)/?\\z");
    if (!g_str_has_prefix(path, "/proc/") || !g_str_is_ascii(path))
        return -1;
    g_autofree char *who = pattern_first(&wanted, path, 1);
    if (!who)
        return -1;
    g_autofree char *name = pattern_first(&wanted, path, 2);
    pid_t process = g_str_equal(who, "self") ? caller : (pid_t)g_ascii_strtoll(who, NULL, 10);
    g_autofree char *real = g_strdup_printf("/proc/%d/%s", process, name);
    // It is opened first, so that it cannot be of a process that got the same id after the look.
    int file = open(real, O_RDONLY | O_CLOEXEC);
    if (file < 0 || descends_from(process, supervisor))
        return file;
    close(file);
    return -1;
}
