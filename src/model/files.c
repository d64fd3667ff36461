#include "model/files.h"

#include "base/error.h"
#include "base/pattern.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

PATTERN(shard, "-\\d{5}-of-(\\d{5})(?=\\.gguf$)");

GStrv model_file_shards(const char *first) {
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_autofree char *total = pattern_first(&shard, first, 1);
    g_strv_builder_add(files, first);
    for (int i = 2; total && i <= g_ascii_strtoll(total, NULL, 10); i++) {
        g_autofree char *suffix = g_strdup_printf("-%05d-of-%s", i, total);
        g_autofree char *file = g_strdup(first);
        pattern_replace(&shard, &file, suffix);
        g_strv_builder_add(files, file);
    }
    return g_strv_builder_end(files);
}

char *model_file_without_shard(const char *file) {
    char *whole = g_strdup(file);
    pattern_replace(&shard, &whole, "");
    return whole;
}

bool model_file_hash(const char *path, GChecksum *checksum, const char *label,
                     const Observer *observer, GError **error) {
    enum { BLOCK = 1 << 20, SILENT_BYTES = 256 << 20 };
    g_autoptr(FILE) file = fopen(path, "rbe");
    g_autofree guchar *block = g_malloc(BLOCK);
    struct stat status = {0};
    stat(path, &status);
    gint64 done = 0;
    for (size_t size; file && (size = fread(block, 1, BLOCK, file)); done += (gint64)size) {
        g_checksum_update(checksum, block, (gssize)size);
        if (!observer->advance(observer->payload, label, done,
                               status.st_size > SILENT_BYTES ? status.st_size : 0))
            return fail(error, ERROR_CANCELLED, "interrupted");
    }
    return (file && !ferror(file)) ||
           fail(error, ERROR_MODEL, "cannot read %s: %s", path, g_strerror(errno));
}
