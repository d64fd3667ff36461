#include "base/processors.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// An empty text for a file that is not there.
static char *read_file(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

// One cgroup's quota in processors, or INFINITY. Version 2 has it in one file, and version 1 in
// two.
static double own_quota(const char *folder) {
    g_autofree char *both = read_file(folder, "cpu.max");
    g_autofree char *quota = read_file(folder, "cpu.cfs_quota_us");
    g_autofree char *period = read_file(folder, "cpu.cfs_period_us");
    g_autofree char *text = g_strconcat(both, quota, " ", period, NULL);
    char *rest = NULL;
    double time = g_ascii_strtod(text, &rest);
    return time > 0 ? time / g_ascii_strtod(rest, NULL) : INFINITY;
}

// The least measure of the process's cgroup and those above it. A container may see its own cgroup
// at the top of the hierarchy, and none of the folders in its path.
static double cgroup_least(const char *root, double (*measure)(const char *folder)) {
    g_autofree char *memberships = read_file(root, "proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(memberships, "\n", -1);
    double least = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); // a number, the controllers, a path
        for (char *end = g_strv_length(fields) == 3 ? strchr(fields[2], '\0') : NULL; end;
             end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *folder =
                g_build_filename(root, "sys/fs/cgroup", fields[1], fields[2], NULL);
            least = fmin(least, measure(folder));
        }
    }
    return least;
}

// Threads work in step, so the slowest sets the pace. A core's second hardware thread and an
// efficiency core both hold the others up, and neither is counted.
static guint fast_core_count(const char *root, const cpu_set_t *allowed) {
    g_autoptr(GHashTable) cores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *efficient = read_file(root, "sys/devices/cpu_atom/cpus"); // as "16-23"
    char *rest = NULL;
    long first = *efficient ? strtol(efficient, &rest, 10) : -1;
    long last = rest && *rest == '-' ? strtol(rest + 1, NULL, 10) : first;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, allowed) || (cpu >= first && cpu <= last))
            continue;
        g_autofree char *name =
            g_strdup_printf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
        g_autofree char *siblings = read_file(root, name);
        g_hash_table_add(cores, g_strdup(*siblings ? siblings : name));
    }
    return g_hash_table_size(cores);
}

static guint usable_count(const char *root, const cpu_set_t *allowed) {
    return (guint)fmax(fmin(CPU_COUNT(allowed), round(cgroup_least(root, own_quota))), 1);
}

// A few threads leave memory bandwidth unused, so up to four, any processor is taken.
guint compute_threads_under(const char *root, const cpu_set_t *allowed) {
    enum { ALWAYS_WORTH_USING = 4 };
    guint cores = fast_core_count(root, allowed);
    guint usable = usable_count(root, allowed);
    return MIN(usable, MAX(cores, ALWAYS_WORTH_USING));
}

static cpu_set_t affinity_mask(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) !=
        0) // the machine has more than a mask holds
        memset(&allowed, 0xFF, sizeof allowed);
    return allowed;
}

// Every check asks, so the files are read once.
guint processor_count(void) {
    static atomic_uint count;
    if (!count) {
        cpu_set_t allowed = affinity_mask();
        count = usable_count("/", &allowed);
    }
    return count;
}

guint compute_thread_count(void) {
    cpu_set_t allowed = affinity_mask();
    return compute_threads_under("/", &allowed);
}

// The number after `label` in a file of labelled lines, or NAN.
static double read_figure(const char *folder, const char *name, const char *label) {
    g_autofree char *text = read_file(folder, name);
    g_autofree char *lines = g_strconcat("\n", text, NULL);
    const char *at = strstr(lines, label);
    return at ? g_ascii_strtod(at + strlen(label), NULL) : NAN;
}

// What is left of one cgroup's limit, or INFINITY. Cached files can be dropped, and do not count.
static double own_free_memory(const char *folder) {
    g_autofree char *second = read_file(folder, "memory.max"); // by the versions of cgroups
    g_autofree char *first = read_file(folder, "memory.limit_in_bytes");
    double limit = g_ascii_strtod(*second ? second : first, NULL);
    double used = read_figure(folder, "memory.stat", *second ? "\nanon " : "\ntotal_rss ");
    return limit > 0 ? fmax(limit - fmax(used, 0), 0) : INFINITY;
}

double available_memory_under(const char *root) {
    return fmin(1024 * read_figure(root, "proc/meminfo", "\nMemAvailable:"),
                cgroup_least(root, own_free_memory));
}

double available_memory(void) {
    return available_memory_under("/");
}
