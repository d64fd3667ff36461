// A file holds the MD5 of the index, in hexadecimal digits, and then the index.
#include "index/index_files.h"

#include "base/file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FILES = 16, MOST_BYTES = 256 << 20, CHECKSUM_DIGITS = 32, NAME_DIGITS = 32 };

#define INFIX "-index-"

typedef struct {
    char *path;
    gint64 used; // in nanoseconds since 1970
    gsize bytes;
} KeptIndex;

static char *path_of(const char *store_path, const char *digest) {
    return g_strdup_printf("%s" INFIX "%.*s", store_path, NAME_DIGITS, digest);
}

static bool is_own_file(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_uid == geteuid();
}

GBytes *index_file_load(const char *store_path, const char *digest) {
    g_autofree char *path = path_of(store_path, digest);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    g_autoptr(FILE) file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    struct stat status;
    if (!file || fstat(descriptor, &status) != 0 || !is_own_file(&status))
        return NULL;
    g_autoptr(GString) whole = file_read_stream(file, path, MOST_BYTES, NULL);
    if (!whole || whole->len <= CHECKSUM_DIGITS)
        return NULL;
    const char *index = whole->str + CHECKSUM_DIGITS;
    gsize size = whole->len - CHECKSUM_DIGITS;
    g_autofree char *checksum =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)index, size);
    if (memcmp(checksum, whole->str, CHECKSUM_DIGITS) != 0)
        return NULL;
    futimens(descriptor, NULL);
    return g_bytes_new(index, size);
}

static void kept_index_clear(KeptIndex *kept) {
    g_free(kept->path);
}

static int latest_first(const void *a, const void *b) {
    const KeptIndex *first = a;
    const KeptIndex *second = b;
    return (first->used < second->used) - (first->used > second->used);
}

// With those that a killed process left half written, whose names go on after the digest.
static GArray *list_files(const char *store_path) {
    GArray *files = g_array_new(FALSE, FALSE, sizeof(KeptIndex));
    g_array_set_clear_func(files, (GDestroyNotify)kept_index_clear);
    g_autofree char *folder = g_path_get_dirname(store_path);
    g_autofree char *store_name = g_path_get_basename(store_path);
    g_autofree char *prefix = g_strconcat(store_name, INFIX, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, prefix) ||
            strspn(name + strlen(prefix), "0123456789abcdef") != NAME_DIGITS)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0 || !is_own_file(&status))
            continue;
        gint64 used =
            status.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status.st_mtim.tv_nsec;
        KeptIndex kept = {g_steal_pointer(&path), used, (gsize)status.st_size};
        g_array_append_val(files, kept);
    }
    g_array_sort(files, latest_first);
    return files;
}

static void keep_at_most(const char *store_path, guint most_files) {
    g_autoptr(GArray) files = list_files(store_path);
    gsize bytes = 0;
    for (guint i = 0; i < files->len; i++) {
        const KeptIndex *kept = &g_array_index(files, KeptIndex, i);
        bytes += kept->bytes;
        if (i >= most_files || bytes > MOST_BYTES)
            g_unlink(kept->path);
    }
}

void index_file_save(const char *store_path, const char *digest, const void *bytes, gsize size) {
    g_autofree char *path = path_of(store_path, digest);
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, size);
    g_autoptr(GString) whole = g_string_append_len(g_string_new(checksum), bytes, (gssize)size);
    g_unlink(path); // or the new file would get the mode of a damaged one
    g_file_set_contents_full(path, whole->str, (gssize)whole->len, G_FILE_SET_CONTENTS_CONSISTENT,
                             0600, NULL);
    keep_at_most(store_path, MOST_FILES);
}

void index_files_delete(const char *store_path) {
    keep_at_most(store_path, 0);
}
