#include "model/hub/files.h"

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

gint64 model_file_bytes(const char *first) {
    g_auto(GStrv) shards = model_file_shards(first);
    gint64 bytes = 0;
    struct stat status;
    for (char **file = shards; *file; file++)
        bytes += stat(*file, &status) == 0 ? status.st_size : 0;
    return bytes;
}

bool model_file_is_weights(const char *file) {
    PATTERN(safe_gguf, "^(?:\\w[\\w.+-]*/)*\\w[\\w.+-]*\\.gguf\\z");
    // In capitals and inside a name, MTP marks a whole model that has such a head.
    PATTERN(companion, "(?:(?i:mmproj|imatrix|(?:^|/)mtp-|dflash-|eagle3-|dspark-)|mtp-)[^/]*$");
    PATTERN(later_shard, "-(?!00001)\\d{5}-of-\\d{5}\\.gguf$");
    return g_str_is_ascii(file) && pattern_matches(&safe_gguf, file) &&
           !pattern_matches(&companion, file) && !pattern_matches(&later_shard, file);
}

// `ending` is a pattern for what follows the quantisation in the name.
static const char *find_quant(const GPtrArray *files, const char *quant, const char *ending) {
    g_autofree char *escaped = g_regex_escape_string(quant ? quant : "", -1);
    g_autofree char *pattern = g_strdup_printf("(?:^|[-_./])%s%s", escaped, ending);
    for (guint i = 0; i < files->len; i++)
        if (model_file_is_weights(files->pdata[i]) &&
            (!quant || g_regex_match_simple(pattern, files->pdata[i], G_REGEX_CASELESS, 0)))
            return files->pdata[i];
    return NULL;
}

static const char *with_quant(const GPtrArray *files, const char *quant) {
    const char *plain = find_quant(files, quant, "(?:(?:-00001-of-\\d{5})?\\.gguf)?$");
    return plain ? plain : find_quant(files, quant, "(?:[-.]|_imat)[^/]*$");
}

const char *model_file_choose(const GPtrArray *files, const char *quant) {
    const char *const preferred[] = {DEFAULT_QUANT, "Q8_0", NULL};
    const char *file = quant ? with_quant(files, quant) : NULL;
    for (size_t i = 0; !quant && !file && i < G_N_ELEMENTS(preferred); i++)
        file = with_quant(files, preferred[i]);
    return file;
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
           fail(error, ERROR_MODEL, "cannot read %s: %s", path, file_error_text(errno));
}
