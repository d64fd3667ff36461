// The repository lies beside the copy, where git finds it by looking upwards.
#include "process/toolchains/toolchains.h"

#include "base/pattern.h"

#include <git2.h>

#define BESIDE_HOME "../.git/"

static bool asks_git(const char *text) {
    PATTERN(question,
            "(?:\\bgit|GIT_EXECUTABLE\\}?)\\W{1,16}(?:describe|rev-parse|rev-list|ls-files"
            "|diff|status|log|show|grep)\\b");
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return pattern_matches(&question, valid);
}

// The history may hold what the files no longer do, so it is lent only where it is wanted: by the
// command, by a script that the command names, or by the file that describes the build.
static bool is_wanted(char *const *argv, const char *folder) {
    g_autofree char *line = g_strjoinv(" ", (char **)argv);
    g_autofree char *all = g_strconcat(
        "Makefile GNUmakefile CMakeLists.txt meson.build package.json build.rs setup.py ", line,
        NULL);
    g_auto(GStrv) names = g_strsplit_set(all, " ;&|", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *text = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(path, &text, NULL, NULL) && asks_git(text))
            return true;
    }
    return asks_git(line);
}

static int append_reference(git_reference *reference, void *lines) {
    const git_oid *target = git_reference_target(reference);
    if (target)
        g_string_append_printf(lines, "%s %s\n", git_oid_tostr_s(target),
                               git_reference_name(reference));
    git_reference_free(reference);
    return 0;
}

static void put(GHashTable *files, const char *name, char *from) {
    g_hash_table_insert(files, g_strconcat(BESIDE_HOME, name, NULL), from);
}

static void add_files(Toolchains *toolchains, git_repository *repository) {
    const char *own = git_repository_path(repository);
    const char *common = git_repository_commondir(repository);
    char *objects = g_build_filename(common, "objects", NULL);
    GString *references = g_string_new(NULL);
    git_reference_foreach(repository, append_reference, references);
    g_ptr_array_add(toolchains->readable, objects);
    put(toolchains->texts, "objects/info/alternates", g_strconcat(objects, "\n", NULL));
    put(toolchains->texts, "packed-refs", g_string_free(references, FALSE));
    put(toolchains->texts, "refs/.keep", g_strdup(""));
    put(toolchains->texts, "config",
        g_strdup("[core]\n\trepositoryformatversion = 0\n\tworktree = \"{work}\"\n"));
    put(toolchains->copies, "HEAD", g_build_filename(own, "HEAD", NULL));
    put(toolchains->copies, "index", g_build_filename(own, "index", NULL));
    put(toolchains->copies, "shallow", g_build_filename(common, "shallow", NULL));
    // A test's temporary folder is in no repository.
    toolchains->variables =
        g_environ_setenv(toolchains->variables, "GIT_CEILING_DIRECTORIES", "{home}", TRUE);
}

void toolchains_add_repository(Toolchains *toolchains, char *const *argv, const char *folder) {
    if (!is_wanted(argv, folder))
        return;
    git_libgit2_init();
    git_repository *repository = NULL;
    if (git_repository_open_ext(&repository, folder, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) == 0)
        add_files(toolchains, repository);
    git_repository_free(repository);
    git_libgit2_shutdown();
}
