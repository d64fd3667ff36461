#include "process/workcopy/listing.h"

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "process/sandbox/scratch.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// An ignored folder that passes either is linked, not copied.
enum { MOST_IGNORED_FILES = 1000, MOST_IGNORED_BYTES = 32 << 20 };
// A build folder must be writable. Of one that passes either, what was compiled is left out.
enum { MOST_BUILT_FILES = 10000, MOST_BUILT_BYTES = 256 << 20 };

typedef struct {
    const char *folder;
    char *store;
    IgnoreRules *rules;
    GArray *files;
    gint64 bytes;
    bool is_in_build_folder;
    bool leaves_out_compiled;
} ListingWalk;

const char *path_within(const char *path, const char *folder) {
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static bool is_left_out(const ListingWalk *walk, const char *name, const char *path) {
    return text_has_word(".git __pycache__ .pytest_cache", name) ||
           g_str_has_prefix(name, COPIES_PREFIX) ||
           (walk->store && g_str_has_prefix(path, walk->store) &&
            (!path[strlen(walk->store)] || path[strlen(walk->store)] == '-'));
}

// A virtual environment holds its own path, so a copy of one is of no use.
static bool is_environment(const char *path) {
    g_autofree char *settings = g_build_filename(path, "pyvenv.cfg", NULL);
    return g_file_test(settings, G_FILE_TEST_EXISTS);
}

// Where an ignored folder began.
typedef struct {
    guint files;
    gint64 bytes;
} ListingMark;

static bool is_large(const ListingWalk *walk, const ListingMark *since) {
    bool is_built = walk->is_in_build_folder;
    return since &&
           (walk->files->len - since->files > (is_built ? MOST_BUILT_FILES : MOST_IGNORED_FILES) ||
            walk->bytes - since->bytes > (is_built ? MOST_BUILT_BYTES : MOST_IGNORED_BYTES));
}

static bool add_entries(ListingWalk *walk, const char *folder, const ListingMark *ignored_since,
                        GError **error);

static void go_back_to(ListingWalk *walk, const ListingMark *mark) {
    g_array_set_size(walk->files, mark->files);
    walk->bytes = mark->bytes;
}

// Installed packages may hold objects too.
static bool has_objects(const ListingWalk *walk, const char *folder, const ListingMark *since) {
    for (guint i = since->files; i < walk->files->len; i++)
        if (g_array_index(walk->files, ListedFile, i).product == PRODUCT_OBJECT)
            return !g_str_has_suffix(folder, "/node_modules");
    return false;
}

// Adds the entries of the folder that was listed last, which is ignored and in no other such.
static bool add_ignored_entries(ListingWalk *walk, const char *folder, GError **error) {
    ListingMark mark = {walk->files->len, walk->bytes};
    if (!add_entries(walk, folder, &mark, error))
        return false;
    if (is_large(walk, &mark) && (walk->is_in_build_folder || has_objects(walk, folder, &mark))) {
        go_back_to(walk, &mark);
        walk->leaves_out_compiled = true;
        bool is_listed = add_entries(walk, folder, &mark, error);
        walk->leaves_out_compiled = false;
        if (!is_listed)
            return false;
    }
    if (is_large(walk, &mark)) {
        go_back_to(walk, &mark);
        // A build can start from an empty folder, and not from one that it cannot write to.
        g_array_index(walk->files, ListedFile, mark.files - 1).is_read_only_link =
            !walk->is_in_build_folder;
    }
    return true;
}

static bool add_entry(ListingWalk *walk, const char *path, const ListingMark *ignored_since,
                      GError **error) {
    ListedFile file = {0};
    if (lstat(path, &file.status) != 0 ||
        !(S_ISDIR(file.status.st_mode) || S_ISREG(file.status.st_mode) ||
          S_ISLNK(file.status.st_mode)))
        return true;
    bool is_folder = S_ISDIR(file.status.st_mode);
    file.product = product_kind(path, &file.status);
    if (walk->leaves_out_compiled &&
        (file.product == PRODUCT_OBJECT || file.product == PRODUCT_LINKED))
        return true;
    file.path = g_strdup(path_within(path, walk->folder));
    file.is_in_build_folder =
        walk->is_in_build_folder || (is_folder && !ignored_since && is_build_folder(path));
    file.is_ignored = ignored_since || file.is_in_build_folder || file.product ||
                      ignore_rules_cover(walk->rules, path);
    file.is_read_only_link =
        is_folder
            ? is_environment(path)
            : file.is_ignored && !file.is_in_build_folder &&
                  file.status.st_size > (file.product ? MOST_BUILT_BYTES : MOST_IGNORED_BYTES);
    file.is_ignored |= file.is_read_only_link;
    g_array_append_val(walk->files, file);
    walk->bytes += is_folder || file.is_read_only_link ? 0 : file.status.st_size;
    if (!file.is_ignored &&
        (walk->files->len > LIMIT_FOLDER_FILES || walk->bytes > LIMIT_FOLDER_BYTES))
        return fail(error, ERROR_USAGE,
                    "%s has more than the limit of %d files or %d MiB that git does not ignore",
                    walk->folder, LIMIT_FOLDER_FILES, LIMIT_FOLDER_BYTES >> 20);
    if (!is_folder || file.is_read_only_link)
        return true;
    if (!file.is_ignored || ignored_since)
        return add_entries(walk, path, ignored_since, error);
    walk->is_in_build_folder = file.is_in_build_folder;
    bool is_listed = add_ignored_entries(walk, path, error);
    walk->is_in_build_folder = false;
    return is_listed;
}

static bool add_entries(ListingWalk *walk, const char *folder, const ListingMark *ignored_since,
                        GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return ignored_since ||
               fail(error, ERROR_USAGE, "cannot read %s: %s", folder, file_error_text(errno));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!is_left_out(walk, name, path))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, text_compare_at);
    for (guint i = 0; i < paths->len && !is_large(walk, ignored_since); i++)
        if (!add_entry(walk, paths->pdata[i], ignored_since, error))
            return false;
    return true;
}

static void listed_file_clear(ListedFile *file) {
    g_free(file->path);
}

GArray *listing_new(const char *folder, const char *store, GError **error) {
    g_autoptr(IgnoreRules) rules = ignore_rules_new(folder);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(ListedFile));
    g_autofree char *real_store = store ? realpath(store, NULL) : NULL;
    g_array_set_clear_func(files, (GDestroyNotify)listed_file_clear);
    ListingWalk walk = {folder, real_store, rules, files};
    return add_entries(&walk, folder, NULL, error) ? g_steal_pointer(&files) : NULL;
}

static void add_contents(GChecksum *digest, const char *path) {
    guchar block[65536];
    g_autoptr(FILE) file = fopen(path, "rbe");
    while (file && !feof(file) && !ferror(file))
        g_checksum_update(digest, block, (gssize)fread(block, 1, sizeof block, file));
}

char *listing_digest(const GArray *listing, const char *folder) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < listing->len; i++) {
        const ListedFile *file = &g_array_index(listing, ListedFile, i);
        if (file->is_read_only_link || S_ISDIR(file->status.st_mode))
            continue;
        g_autofree char *path = g_build_filename(folder, file->path, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        g_autofree char *line =
            g_strdup_printf("%s/%o/%jd/%s", file->path, file->status.st_mode & S_IXUSR,
                            (intmax_t)file->status.st_size, target ? target : "");
        g_checksum_update(digest, (guchar *)line, (gssize)strlen(line) + 1);
        if (!target)
            add_contents(digest, path);
    }
    return g_strdup(g_checksum_get_string(digest));
}
