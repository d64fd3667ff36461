#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

GString *file_read(const char *path, gsize limit, GError **error) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    g_autoptr(GString) text = g_string_new(NULL);
    char block[8192];
    for (size_t size; file && text->len <= limit && (size = fread(block, 1, sizeof block, file));)
        g_string_append_len(text, block, (gssize)size);
    if (!file || ferror(file))
        fail(error, ERROR_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    else if (text->len > limit)
        fail(error, ERROR_USAGE, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    else
        return g_steal_pointer(&text);
    return NULL;
}
