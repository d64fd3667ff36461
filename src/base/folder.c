#include "base/folder.h"

#include "base/error.h"
#include "base/file.h"
#include "base/file_format.h"
#include "base/limits.h"

#include <string.h>

static int compare_paths(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool add_files(GPtrArray *paths, const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.')
            continue;
        if (paths->len == LIMIT_FOLDER_FILES)
            return fail(error, ERROR_USAGE, "%s is past the limit of %d files in a folder", path,
                        LIMIT_FOLDER_FILES);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !add_files(paths, path, error))
            return false;
    }
    return listing;
}

GPtrArray *folder_list_files(const char *folder, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!add_files(paths, folder, error))
        return NULL;
    g_ptr_array_sort(paths, compare_paths);
    return g_steal_pointer(&paths);
}

bool file_starts_as_text(const char *path) {
    enum { LOOKED_AT = 8192, LONGEST_CHARACTER = 4 };
    g_autoptr(FILE) file = fopen(path, "rbe");
    char start[LOOKED_AT];
    gsize length = file ? fread(start, 1, sizeof start, file) : 0;
    g_autoptr(GString) bytes = g_string_new_len(start, (gssize)length);
    const char *end = NULL;
    bool is_valid = g_utf8_validate_len(bytes->str, length, &end) ||
                    end - bytes->str > LOOKED_AT - LONGEST_CHARACTER;
    return is_valid && file_format_check(bytes, path, NULL);
}
