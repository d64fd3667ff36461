#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/secrets/secrets.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    GPtrArray *paths;
    GPtrArray *links; // followed last, so that a file goes by its own path where it has one here
    GHashTable *seen; // real paths
    IgnoreRules *rules;
    GPtrArray *withheld;
} FolderWalk;

static bool add_path(FolderWalk *walk, const char *path, GError **error);

static bool add_folder(FolderWalk *walk, const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.' && !secrets_is_env_file(path))
            continue;
        if (secrets_hide_file(walk->rules, path))
            g_ptr_array_add(walk->withheld, g_steal_pointer(&path));
        else if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            g_ptr_array_add(walk->links, g_steal_pointer(&path));
        else if (!add_path(walk, path, error))
            return false;
    }
    return listing;
}

static bool add_path(FolderWalk *walk, const char *path, GError **error) {
    char *real = realpath(path, NULL);
    if (real && !g_hash_table_add(walk->seen, real))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_folder(walk, path, error);
    if (walk->paths->len == LIMIT_FOLDER_FILES)
        return fail(error, ERROR_USAGE,
                    "%s is past the limit of %d files in a folder; name a smaller one", path,
                    LIMIT_FOLDER_FILES);
    if (!real || g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(walk->paths, g_strdup(path));
    return true;
}

// Whether the link leads to that folder or to one above it.
static bool leads_up_from(const char *link, const char *folder) {
    g_autofree char *target = realpath(link, NULL);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *above = target ? g_build_filename(target, "/", NULL) : NULL;
    return above && real && g_str_has_prefix(real, above);
}

GPtrArray *folder_list_files(const char *folder, GPtrArray *withheld, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(IgnoreRules) rules = ignore_rules_new(folder);
    FolderWalk walk = {paths, g_ptr_array_new_with_free_func(g_free), seen, rules, withheld};
    bool is_whole = add_path(&walk, folder, error);
    while (is_whole && walk.links->len) {
        g_autoptr(GPtrArray) links = walk.links;
        walk.links = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_sort(links, text_compare_at);
        for (guint i = 0; is_whole && i < links->len; i++) {
            const char *link = links->pdata[i];
            g_autofree char *home = g_path_get_dirname(link);
            is_whole = leads_up_from(link, folder) || leads_up_from(link, home) ||
                       add_path(&walk, link, error);
        }
    }
    g_ptr_array_unref(walk.links);
    g_ptr_array_sort(paths, text_compare_at);
    g_ptr_array_sort(withheld, text_compare_at);
    return is_whole ? g_steal_pointer(&paths) : NULL;
}
