#include "process/toolchains/toolchains.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "process/sandbox/system_paths.h"
#include "process/workcopy/file_copy.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

// `parts` is a pattern for glob, which may have braces.
static void lend(Toolchains *toolchains, const char *folder, const char *parts) {
    g_autofree char *escaped = glob_escaped(folder);
    g_autofree char *pattern = g_build_filename(escaped, parts, NULL);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        // Bubblewrap has /usr already, and cannot mount on a link there.
        const char *path = found.gl_pathv[i];
        g_autofree char *real = g_str_has_prefix(path, "/usr/") ? realpath(path, NULL) : NULL;
        if (real || !g_str_has_prefix(path, "/usr/"))
            g_ptr_array_add(toolchains->readable,
                            g_canonicalize_filename(real ? real : path, NULL));
    }
    globfree(&found);
}

static void lend_at(Toolchains *toolchains, const char *place, const char *cache) {
    if (!g_file_test(cache, G_FILE_TEST_IS_DIR))
        return;
    g_ptr_array_add(toolchains->readable, g_strdup(cache));
    g_hash_table_insert(toolchains->links, g_strdup(place), g_strdup(cache));
}

static void set(Toolchains *toolchains, const char *name, const char *value) {
    toolchains->variables = g_environ_setenv(toolchains->variables, name, value, TRUE);
}

static void add_text(Toolchains *toolchains, const char *place, const char *text) {
    g_hash_table_insert(toolchains->texts, g_strdup(place), g_strdup(text));
}

static char *in_home(const char *path) {
    g_autofree char *home = text_from_environment("HOME");
    return g_build_filename(home ? home : g_get_home_dir(), path, NULL);
}

// What the variable names, or else that path in the user's home.
static char *folder_of(const char *variable, const char *usual) {
    g_autofree char *named = text_from_environment(variable);
    return named ? g_canonicalize_filename(named, NULL) : in_home(usual);
}

// Empty if it cannot be read.
static char *settings_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return g_utf8_make_valid(text ? text : "", -1);
}

// Lends those parts of the folder that holds the program's `bin`. False if it is not on PATH.
static bool lend_installation(Toolchains *toolchains, const char *program, const char *parts) {
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    if (!real)
        return false;
    g_autofree char *prefix = g_canonicalize_filename("../..", real);
    g_ptr_array_extend_and_steal(toolchains->readable, program_paths(program));
    lend(toolchains, prefix, parts);
    return true;
}

static void add_python(Toolchains *toolchains) {
    g_autofree char *base = folder_of("PYTHONUSERBASE", ".local");
    lend(toolchains, base, "lib/python3*/site-packages");
    lend(toolchains, "/etc", "python3*/sitecustomize.py");
    set(toolchains, "PYTHONUSERBASE", base);
}

static void add_c(Toolchains *toolchains) {
    lend_installation(toolchains, "cmake", "share/cmake*");
    lend_installation(toolchains, "cc", "{include,*-linux-gnu}");
    lend_installation(toolchains, "clang", "{include,*-linux-gnu}");
}

// Cargo names a cache after the registry that it came from, so it must know of a mirror.
static char *cargo_sources(const char *cargo_home) {
    PATTERN(table, "^\\s*\\[");
    PATTERN(wanted_table, "^\\s*\\[(?:source|registries)\\.[^\\]]*\\]");
    PATTERN(wanted_key, "^\\s*(?:replace-with|registry|index|directory|local-registry)\\s*=\\s*"
                        "[\"'][^\"'@?]*[\"']");
    g_autofree char *text = settings_in(cargo_home, "config.toml");
    g_auto(GStrv) lines = text_lines(text);
    GString *kept = g_string_new(NULL);
    bool is_wanted = false;
    for (char **line = lines; *line; line++) {
        bool is_table = pattern_matches(&table, *line);
        g_autofree char *piece = pattern_first(is_table ? &wanted_table : &wanted_key, *line, 0);
        is_wanted = is_table ? piece != NULL : is_wanted;
        if (is_wanted && piece && !secrets_looks_like_credential(piece))
            g_string_append_printf(kept, "%s\n", piece);
    }
    return g_string_free(kept, FALSE);
}

static void add_rust(Toolchains *toolchains) {
    static const char *const caches[] = {"registry/index", "registry/cache", "registry/src",
                                         "git/db", "git/checkouts"};
    if (!lend_installation(toolchains, "rustc", "lib/rustlib"))
        return;
    g_autofree char *rustup = folder_of("RUSTUP_HOME", ".rustup");
    g_autofree char *cargo = folder_of("CARGO_HOME", ".cargo");
    g_autofree char *sources = cargo_sources(cargo);
    lend(toolchains, rustup, "{toolchains,settings.toml}");
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
        g_autofree char *place = g_build_filename(".cargo", caches[i], NULL);
        g_autofree char *cache = g_build_filename(cargo, caches[i], NULL);
        lend_at(toolchains, place, cache);
    }
    add_text(toolchains, ".cargo/config.toml", sources);
    set(toolchains, "RUSTUP_HOME", rustup);
    set(toolchains, "RUSTUP_AUTO_INSTALL", "0");
    set(toolchains, "CARGO_HOME", "{home}/.cargo");
    set(toolchains, "CARGO_NET_OFFLINE", "true");
    // Cargo reads the settings in each folder above, and so the user's if TMPDIR is in their home.
    // Only this variable, from its own tests, stops that.
    set(toolchains, "__CARGO_TEST_ROOT", "{work}");
}

// From the environment, or from the file that `go env -w` writes; or NULL.
static char *go_setting(const char *name) {
    g_autofree char *config = folder_of("XDG_CONFIG_HOME", ".config");
    g_autofree char *text = settings_in(config, "go/env");
    g_auto(GStrv) written = g_strsplit(text, "\n", -1);
    char *value = text_from_environment(name);
    return value ? value : g_strdup(g_environ_getenv(written, name));
}

static char *go_module_cache(void) {
    char *cache = go_setting("GOMODCACHE");
    if (cache)
        return cache;
    g_autofree char *path = go_setting("GOPATH");
    if (!path)
        return in_home("go/pkg/mod");
    path[strcspn(path, ":")] = '\0';
    return g_build_filename(path, "pkg/mod", NULL);
}

// A module's folder starts with a host's name. The clones in cache/vcs may hold passwords.
static void add_go(Toolchains *toolchains) {
    if (!lend_installation(toolchains, "go", "pkg/tool/../../{src,pkg,go.env,VERSION}"))
        return;
    g_autofree char *modules = go_module_cache();
    lend(toolchains, modules, "{*.*,cache/download}");
    if (g_file_test(modules, G_FILE_TEST_IS_DIR))
        set(toolchains, "GOMODCACHE", modules);
    set(toolchains, "GOCACHE", "{home}/.cache/go-build");
    set(toolchains, "GOPROXY", "off");
}

static void add_node(Toolchains *toolchains) {
    if (!lend_installation(toolchains, "node", "include/node"))
        return;
    set(toolchains, "npm_config_globalconfig", "{home}/.npmrc-global");
    set(toolchains, "npm_config_offline", "true");
    set(toolchains, "npm_config_update_notifier", "false");
}

// Java finds its home and its temporary folder by no variable. In /etc, `management` has passwords.
static void add_java(Toolchains *toolchains) {
    static const char parts[] = "{bin,lib,release,jmods,conf/{security,*.properties}}";
    g_autofree char *java_home = text_from_environment("JAVA_HOME");
    if (!lend_installation(toolchains, "java", parts) && !java_home)
        return;
    if (java_home)
        lend(toolchains, java_home, parts);
    lend(toolchains, "/etc", "{java*,java/*/*/{conf,lib}}/{security,*.properties,*.cfg}");
    lend(toolchains, "/etc", "crypto-policies");
    set(toolchains, "JAVA_TOOL_OPTIONS",
        "-XX:-UsePerfData \"-Duser.home={home}\" \"-Djava.io.tmpdir={home}\"");
}

static char *maven_repository(void) {
    PATTERN(comment, "(?s)<!--.*?-->");
    PATTERN(setting, "<localRepository>\\s*([^<]*?)\\s*<");
    PATTERN(in_users_home, "^(?:~|\\$\\{(?:user\\.home|env\\.HOME)\\})/(.*)");
    g_autofree char *folder = in_home(".m2");
    g_autofree char *text = settings_in(folder, "settings.xml");
    pattern_replace(&comment, &text, "");
    g_autofree char *named = pattern_first(&setting, text, 1);
    if (named && g_path_is_absolute(named))
        return g_steal_pointer(&named);
    g_autofree char *within = named ? pattern_first(&in_users_home, named, 1) : NULL;
    return in_home(within ? within : ".m2/repository");
}

// Every version of its launcher reads .mavenrc. Maven would refuse an artifact from a mirror that
// it no longer knows of, so it is kept from the notes on where each came from.
static void add_maven(Toolchains *toolchains) {
    if (!lend_installation(toolchains, "mvn", "{boot,bin/m2.conf,conf/{logging,toolchains.xml}}"))
        return;
    g_autofree char *repository = maven_repository();
    lend_at(toolchains, ".m2/repository", repository);
    add_text(toolchains, ".m2/global.xml", "<settings/>\n");
    add_text(toolchains, ".mavenrc",
             "set -- \"$@\" --offline --batch-mode --global-settings \"$HOME/.m2/global.xml\" "
             "-Daether.enhancedLocalRepository.trackingFilename=_untracked\n");
}

// libgit2, which Cargo uses, reads the system's settings whatever the variables say. They are lent
// only if they have no place for a credential.
static void add_git(Toolchains *toolchains) {
    PATTERN(may_be_secret,
            "(?i)://[^/\\s]*@|header|token|pass|secret|cookie|auth|key|helper *= *\"?!");
    g_autofree char *system = settings_in("/etc", "gitconfig");
    if (!pattern_matches(&may_be_secret, system) && !secrets_looks_like_credential(system))
        lend(toolchains, "/etc", "gitconfig");
    add_text(toolchains, ".gitconfig", "[user]\n\tname = sandbox\n\temail = sandbox@localhost\n");
    set(toolchains, "GIT_CONFIG_NOSYSTEM", "1");
    set(toolchains, "GIT_ATTR_NOSYSTEM", "1");
}

static GHashTable *text_table_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Toolchains *toolchains_new(char *const *argv, const char *folder) {
    // These only choose among the versions that are installed.
    static const char *const passed_on[] = {"JAVA_HOME", "RUSTUP_TOOLCHAIN", "PYENV_VERSION"};
    Toolchains *toolchains = g_new(Toolchains, 1);
    *toolchains = (Toolchains){g_ptr_array_new_with_free_func(g_free), g_new0(char *, 1),
                               text_table_new(), text_table_new(), text_table_new()};
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        if (g_getenv(passed_on[i]))
            set(toolchains, passed_on[i], g_getenv(passed_on[i]));
    // Many tools load the public certificates as they start.
    lend(toolchains, "/etc", "{ssl/certs,pki/ca-trust/extracted,ca-certificates/extracted}");
    add_python(toolchains);
    add_c(toolchains);
    add_rust(toolchains);
    add_go(toolchains);
    add_node(toolchains);
    add_java(toolchains);
    add_maven(toolchains);
    add_git(toolchains);
    toolchains_add_repository(toolchains, argv, folder);
    return toolchains;
}

void toolchains_free(Toolchains *toolchains) {
    if (!toolchains)
        return;
    g_ptr_array_unref(toolchains->readable);
    g_strfreev(toolchains->variables);
    g_hash_table_unref(toolchains->texts);
    g_hash_table_unref(toolchains->links);
    g_hash_table_unref(toolchains->copies);
    g_free(toolchains);
}

static char *with_places(const char *text, const CopyPlaces *places) {
    GString *filled = g_string_new(text);
    g_string_replace(filled, "{home}", places->home, 0);
    g_string_replace(filled, "{work}", places->work, 0);
    return g_string_free(filled, FALSE);
}

static bool make_text(const char *path, const char *text, const CopyPlaces *places) {
    g_autofree char *filled = with_places(text, places);
    return g_file_set_contents_full(path, filled, -1, G_FILE_SET_CONTENTS_NONE, S_IRUSR | S_IWUSR,
                                    NULL);
}

static bool make_link(const char *path, const char *target, const CopyPlaces *places) {
    return symlink(target, path) == 0;
}

static bool make_copy(const char *path, const char *original, const CopyPlaces *places) {
    struct stat status;
    return stat(original, &status) != 0 || file_copy(original, path, &status);
}

static bool make_all(GHashTable *files, const CopyPlaces *places,
                     bool (*make)(const char *path, const char *from, const CopyPlaces *places),
                     GError **error) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *place, *from; g_hash_table_iter_next(&each, &place, &from);) {
        g_autofree char *path = g_canonicalize_filename(place, places->home);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, S_IRWXU) != 0 || !make(path, from, places))
            return fail(error, ERROR_CHECK, "cannot write %s: %s", path, file_error_text(errno));
    }
    return true;
}

bool toolchains_furnish(const Toolchains *toolchains, const CopyPlaces *places, GStrv *environment,
                        GError **error) {
    for (char **variable = toolchains->variables; *variable; variable++) {
        g_autofree char *filled = with_places(*variable, places);
        environment_put(environment, filled, false);
    }
    return make_all(toolchains->texts, places, make_text, error) &&
           make_all(toolchains->links, places, make_link, error) &&
           make_all(toolchains->copies, places, make_copy, error);
}

void toolchains_tidy_output(char **text) {
    PATTERN(notice, "(?m)^Picked up JAVA_TOOL_OPTIONS: -XX:-UsePerfData .*\\n");
    pattern_replace(&notice, text, "");
}
