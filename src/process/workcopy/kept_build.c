#include "process/workcopy/kept_build.h"

#include "base/error.h"
#include "base/file.h"
#include "process/workcopy/build_products.h"
#include "process/workcopy/file_copy.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    char *path;
    char *source;         // the saved file, or a link's target; NULL for a folder
    struct stat status;   // as the build left it
    struct stat placed;   // as it was when it was last put there
    bool is_loose_object; // in no build folder
} KeptFile;

struct KeptBuild {
    char *shelf;
    const char *home;   // the copy's, of which only the caches count
    GPtrArray *files;   // KeptFile, with a folder before its entries
    GHashTable *places; // a path, to its KeptFile
    bool is_compiled;
};

typedef enum { AMONG_SOURCES, AMONG_BYTECODE, AMONG_PRODUCTS } FolderRole;

static void kept_file_free(KeptFile *file) {
    g_free(file->path);
    g_free(file->source);
    g_free(file);
}

static FolderRole role_of(const char *folder, FolderRole outer) {
    if (g_str_has_suffix(folder, "/__pycache__"))
        return AMONG_BYTECODE;
    if (outer != AMONG_SOURCES)
        return outer;
    return g_str_has_suffix(folder, "/.cache/go-build") || is_build_folder(folder) ? AMONG_PRODUCTS
                                                                                   : AMONG_SOURCES;
}

static KeptFile *add(KeptBuild *build, const char *path, const struct stat *status) {
    KeptFile *file = g_new(KeptFile, 1);
    *file = (KeptFile){g_strdup(path), NULL, *status, *status};
    g_ptr_array_add(build->files, file);
    return file;
}

// Python takes bytecode for that of any source with the same size, from the same second. Once that
// second is over, no new text can be mistaken for the old.
static bool is_of_older_source(const char *bytecode) {
    struct {
        guint32 magic, flags, source_time;
    } header;
    g_autoptr(FILE) file = fopen(bytecode, "rbe");
    return file && fread(&header, sizeof header, 1, file) && !header.flags &&
           GUINT32_FROM_LE(header.source_time) < time(NULL);
}

// A program outside a build folder is not kept, as a Makefile may not name all that goes into it.
static bool save_file(KeptBuild *build, const char *path, const struct stat *status,
                      FolderRole role) {
    ProductKind kind = role == AMONG_SOURCES ? product_kind(path, status) : PRODUCT_NONE;
    if (role == AMONG_SOURCES ? kind != PRODUCT_OBJECT && kind != PRODUCT_RECORD
                              : !S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode))
        return true;
    if (role == AMONG_BYTECODE && !(S_ISREG(status->st_mode) && is_of_older_source(path)))
        return true;
    KeptFile *file = add(build, path, status);
    file->is_loose_object = kind == PRODUCT_OBJECT;
    build->is_compiled |= role != AMONG_BYTECODE;
    if (S_ISLNK(status->st_mode))
        return (file->source = g_file_read_link(path, NULL)) != NULL;
    file->source = g_strdup_printf("%s/%u", build->shelf, build->files->len);
    return file_copy(path, file->source, status);
}

// It follows no link.
static bool save_entries(KeptBuild *build, const char *folder, FolderRole role) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    bool is_whole = entries || role == AMONG_SOURCES;
    for (const char *name; is_whole && entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_equal(folder, build->home) && !g_str_equal(name, ".cache"))
            continue;
        struct stat status = {0};
        lstat(path, &status);
        if (!S_ISDIR(status.st_mode)) {
            is_whole = save_file(build, path, &status, role);
            continue;
        }
        add(build, path, &status);
        guint count = build->files->len;
        is_whole = save_entries(build, path, role_of(path, role));
        if (role == AMONG_SOURCES && build->files->len == count)
            g_ptr_array_remove_index(build->files, count - 1);
    }
    return is_whole;
}

KeptBuild *kept_build_new(const CopyPlaces *places, const char *shelf) {
    KeptBuild *build = g_new(KeptBuild, 1);
    *build = (KeptBuild){g_strdup(shelf), places->home,
                         g_ptr_array_new_with_free_func((GDestroyNotify)kept_file_free),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    if (mkdir(shelf, S_IRWXU) != 0 || !save_entries(build, places->root, AMONG_SOURCES)) {
        kept_build_free(build);
        return NULL;
    }
    for (guint i = 0; i < build->files->len; i++) {
        KeptFile *file = build->files->pdata[i];
        g_hash_table_insert(build->places, file->path, file);
    }
    return build;
}

void kept_build_free(KeptBuild *build) {
    if (!build)
        return;
    g_hash_table_unref(build->places);
    g_ptr_array_unref(build->files);
    g_free(build->shelf);
    g_free(build);
}

bool kept_build_is_compiled(const KeptBuild *build) {
    return build->is_compiled;
}

bool kept_build_has(const KeptBuild *build, const char *path) {
    return g_hash_table_contains(build->places, path);
}

bool kept_build_is_intact(const KeptBuild *build, const char *path, const struct stat *now) {
    const KeptFile *file = g_hash_table_lookup(build->places, path);
    return file && file_is_untouched(&file->placed, now);
}

static bool put_back(const KeptFile *file) {
    return S_ISDIR(file->status.st_mode)   ? mkdir(file->path, S_IRWXU) == 0
           : S_ISLNK(file->status.st_mode) ? symlink(file->source, file->path) == 0
                                           : file_copy(file->source, file->path, &file->status);
}

bool kept_build_restore(KeptBuild *build, bool *has_placed, GError **error) {
    for (guint i = 0; i < build->files->len; i++) {
        KeptFile *file = build->files->pdata[i];
        struct stat now;
        if (lstat(file->path, &now) == 0 && S_ISDIR(now.st_mode) == S_ISDIR(file->status.st_mode) &&
            (S_ISDIR(now.st_mode) || file_is_untouched(&file->placed, &now)))
            continue;
        if (!put_back(file) || lstat(file->path, &file->placed) != 0)
            return fail(error, ERROR_CHECK, "cannot write %s: %s", file->path,
                        file_error_text(errno));
        *has_placed = true;
    }
    return true;
}

void kept_build_outdate_objects(const KeptBuild *build) {
    for (guint i = 0; i < build->files->len; i++) {
        const KeptFile *file = build->files->pdata[i];
        if (file->is_loose_object && !object_has_header_list(file->path))
            file_make_outdated(file->path);
    }
}
