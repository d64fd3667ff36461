#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

GString *file_read_stream(FILE *file, const char *name, gsize limit, GError **error) {
    struct stat status = {0};
    bool is_too_large = file && fstat(fileno(file), &status) == 0 && (gsize)status.st_size > limit;
    g_autoptr(GString) text = g_string_new(NULL);
    char block[8192];
    for (size_t size; file && !is_too_large && (size = fread(block, 1, sizeof block, file));)
        is_too_large = g_string_append_len(text, block, (gssize)size)->len > limit;
    if (!file || ferror(file))
        fail(error, ERROR_USAGE, "cannot read %s: %s", name, file_error_text(errno));
    else if (is_too_large)
        fail(error, ERROR_USAGE,
             "%s is larger than the limit of %zu MiB; split it, or name a smaller one", name,
             limit >> 20);
    else
        return g_steal_pointer(&text);
    return NULL;
}

GString *file_read(const char *path, gsize limit, GError **error) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    return file_read_stream(file, path, limit, error);
}

GString *file_read_unpacked(const char *path, const char *name, gsize limit, GError **error) {
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status = {0};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        fail(error, ERROR_USAGE, "cannot read %s: %s", name, file_error_text(errno));
        return NULL;
    }
    gzFile file = gzdopen(descriptor, "rb");
    bool is_too_large = (gsize)status.st_size > limit;
    g_autoptr(GString) text = g_string_new(NULL);
    char block[1 << 16];
    for (int size; !is_too_large && (size = gzread(file, block, sizeof block)) > 0;)
        is_too_large = g_string_append_len(text, block, size)->len > limit;
    int code = Z_OK;
    gzerror(file, &code);
    if (code != Z_OK)
        fail(error, ERROR_USAGE, "cannot read %s: %s", name,
             code == Z_ERRNO ? file_error_text(errno) : "its gzip data is damaged or cut short");
    else if (is_too_large)
        fail(error, ERROR_USAGE,
             "%s is larger than the limit of %zu MiB; split it, or name a smaller one", name,
             limit >> 20);
    gzclose(file);
    return code == Z_OK && !is_too_large ? g_steal_pointer(&text) : NULL;
}

bool file_is_same(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return first && second && stat(first, &a) == 0 && stat(second, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

const char *embedded_text(const EmbeddedFile *files, const char *name) {
    while (files->name && g_ascii_strcasecmp(files->name, name) != 0)
        files++;
    return files->text;
}
