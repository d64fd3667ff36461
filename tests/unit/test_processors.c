// How many threads a model gets, on machines that are laid out as folders.
#include "harness.h"

#include "base/processors.h"

#include <ftw.h>
#include <stdio.h>

static void put(const char *root, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static int delete_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    return remove(path);
}

// A machine with that many processors, of which the first `paired` share cores two by two. `files`
// has further names and texts in turn.
static guint threads_on(int processors, int paired, const char *const *files) {
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    for (int cpu = 0; cpu < processors; cpu++) {
        g_autofree char *name =
            g_strdup_printf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
        g_autofree char *siblings = cpu < paired ? g_strdup_printf("%d-%d\n", cpu & ~1, cpu | 1)
                                                 : g_strdup_printf("%d\n", cpu);
        put(root, name, siblings);
        CPU_SET(cpu, &allowed);
    }
    for (; files && *files; files += 2)
        put(root, files[0], files[1]);
    guint threads = compute_threads_under(root, &allowed);
    nftw(root, delete_entry, 8, FTW_DEPTH);
    return threads;
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void each_fast_core_gets_a_thread(void **state) {
    assert_int_equal(threads_on(32, 0, NULL), 32);
    assert_int_equal(threads_on(64, 64, NULL), 32);
    assert_int_equal(threads_on(24, 16, FILES("sys/devices/cpu_atom/cpus", "16-23\n")), 8);
}

static void a_small_machine_uses_all_that_it_has(void **state) {
    assert_int_equal(threads_on(1, 0, NULL), 1);
    assert_int_equal(threads_on(2, 2, NULL), 2);
    assert_int_equal(threads_on(4, 0, FILES("sys/devices/cpu_atom/cpus", "0-3\n")), 4);
}

static guint threads_in_cgroup(const char *membership, const char *const *files) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, "proc/self/cgroup");
    g_strv_builder_add(all, membership);
    for (; *files; files++)
        g_strv_builder_add(all, *files);
    g_auto(GStrv) list = g_strv_builder_end(all);
    return threads_on(32, 0, (const char *const *)list);
}

static void the_least_quota_above_the_process_counts(void **state) {
    const char *top = "sys/fs/cgroup/cpu.max";
    assert_int_equal(threads_in_cgroup("0::/\n", FILES(top, "max 100000\n")), 32);
    assert_int_equal(threads_in_cgroup("0::/\n", FILES(top, "200000 100000\n")), 2);
    assert_int_equal(threads_in_cgroup("0::/\n", FILES(top, "10000 100000\n")), 1);
    assert_int_equal(
        threads_in_cgroup("0::/a/b\n", FILES("sys/fs/cgroup/a/cpu.max", "300000 50000\n",
                                             "sys/fs/cgroup/a/b/cpu.max", "900000 100000\n")),
        6);
}

static void so_does_one_of_the_first_version(void **state) {
    const char *membership = "5:memory:/docker/x\n4:cpu,cpuacct:/docker/x\n";
    const char *quota = "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us";
    const char *period = "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us";
    assert_int_equal(threads_in_cgroup(membership, FILES(quota, "300000\n", period, "100000\n")),
                     3);
    assert_int_equal(threads_in_cgroup(membership, FILES(quota, "-1\n", period, "100000\n")), 32);
}

static double memory_with(const char *const *files) {
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    put(root, "proc/meminfo", "MemTotal: 9 kB\nMemAvailable:    4 kB\n");
    for (; *files; files += 2)
        put(root, files[0], files[1]);
    double bytes = available_memory_under(root);
    nftw(root, delete_entry, 8, FTW_DEPTH);
    return bytes;
}

static void free_memory_keeps_to_a_cgroups_limit(void **state) {
    const char *own = "proc/self/cgroup";
    assert_int_equal(memory_with(FILES(own, "0::/\n", "sys/fs/cgroup/memory.max", "max\n")), 4096);
    assert_int_equal(memory_with(FILES(own, "0::/a\n", "sys/fs/cgroup/memory.max", "900\n",
                                       "sys/fs/cgroup/memory.stat", "anon 200\nfile 600\n")),
                     700);
    assert_int_equal(
        memory_with(FILES(own, "5:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes",
                          "900\n", "sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 300\n")),
        600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fast_core_gets_a_thread),
        cmocka_unit_test(free_memory_keeps_to_a_cgroups_limit),
        cmocka_unit_test(a_small_machine_uses_all_that_it_has),
        cmocka_unit_test(the_least_quota_above_the_process_counts),
        cmocka_unit_test(so_does_one_of_the_first_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
