#include "process/sandbox/system_paths.h"

#include "base/text.h"

#include <stdlib.h>

static void add(GPtrArray *paths, char *path) {
    if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
        g_free(path);
    else
        g_ptr_array_add(paths, path);
}

// Never the whole prefix, which for ~/bin is the user's home.
static void add_installation(GPtrArray *paths, const char *programs) {
    static const char *const parts[] = {"lib", "lib64", "libexec", "pyvenv.cfg"};
    static const char *const managers_parts[] = {"versions", "version", "pyenv.d", "plugins"};
    g_autofree char *name = g_path_get_basename(programs);
    g_autofree char *prefix = g_path_get_dirname(programs);
    if (!g_path_is_absolute(programs) || !text_has_word("bin sbin shims", name) ||
        g_str_has_prefix(programs, "/usr/"))
        return;
    add(paths, g_strdup(programs));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        add(paths, g_build_filename(prefix, parts[i], NULL));
        if (g_str_equal(name, "shims"))
            add(paths, g_build_filename(prefix, managers_parts[i], NULL));
    }
}

// A virtual environment's interpreter is a link to the one that it was made from.
static void add_program(GPtrArray *paths, const char *program) {
    g_autofree char *found = g_path_is_absolute(program) || !strchr(program, '/')
                                 ? g_find_program_in_path(program)
                                 : NULL;
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    for (int i = 0; real && i < 2; i++) {
        g_autofree char *folder = g_path_get_dirname(i ? real : found);
        add_installation(paths, folder);
    }
    if (real && !g_str_has_prefix(real, "/usr/"))
        add(paths, g_strdup(real));
}

GPtrArray *program_paths(const char *program) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    add_program(paths, program);
    return paths;
}

GPtrArray *system_paths(const char *program) {
    static const char *const defaults[] = {"/usr",
                                           "/bin",
                                           "/sbin",
                                           "/lib",
                                           "/lib64",
                                           "/nix/store",
                                           "/etc/ld.so.cache",
                                           "/etc/alternatives",
                                           "/etc/localtime",
                                           "/etc/timezone",
                                           "/etc/os-release",
                                           "/etc/services",
                                           "/etc/protocols",
                                           "/etc/mime.types",
                                           "/etc/httpd/mime.types",
                                           "/etc/httpd/conf/mime.types",
                                           "/etc/apache/mime.types",
                                           "/etc/apache2/mime.types",
                                           "/etc/ssl/openssl.cnf"};
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        add(paths, g_strdup(defaults[i]));
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        add_installation(paths, *folder);
    add_program(paths, program);
    add_program(paths, "python3"); // a script's first line may ask for it
    return paths;
}
