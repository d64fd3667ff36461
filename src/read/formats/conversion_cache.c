#include "read/formats/conversion_cache.h"

#include "base/file.h"
#include "base/limits.h"

#include <glib/gstdio.h>

// Part of every key. Raise the number when a file would now be converted to another text.
#define EDITION RECKON_VERSION " 2"

// An entry is a GVariant: the text, the fault, and the start and number of each page.
#define ENTRY_TYPE "(msmsa(tu))"

char *conversion_cache_path(const GString *bytes) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(hash, (const guchar *)EDITION, sizeof EDITION);
    g_checksum_update(hash, (const guchar *)bytes->str, (gssize)bytes->len);
    return g_build_filename(g_get_user_cache_dir(), "reckon", "documents",
                            g_checksum_get_string(hash), NULL);
}

bool conversion_cache_load(const char *path, Conversion *conversion) {
    GString *content = file_read(path, LIMIT_CONVERSION_CACHE_BYTES, NULL);
    if (!content)
        return false;
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(content);
    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY_TYPE), bytes, FALSE));
    if (!g_variant_is_normal_form(entry))
        return false;
    g_autoptr(GVariantIter) pages = NULL;
    g_variant_get(entry, ENTRY_TYPE, &conversion->text, &conversion->fault, &pages);
    if (!conversion->text && !conversion->fault)
        return false;
    conversion->pages = g_array_new(FALSE, FALSE, sizeof(PageStart));
    guint64 start;
    for (guint32 number; g_variant_iter_next(pages, "(tu)", &start, &number);)
        g_array_append_val(conversion->pages, ((PageStart){start, number}));
    g_utime(path, NULL);
    return true;
}

typedef struct {
    char *path;
    gint64 used, bytes; // when it was last written or read, in seconds; its room on the disk
} CachedFile;

static int newest_first(const void *a, const void *b) {
    gint64 first = ((const CachedFile *)a)->used;
    gint64 second = ((const CachedFile *)b)->used;
    return (first < second) - (first > second);
}

static void trim(const char *folder) {
    enum { DISK_BLOCK = 4096 };
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(CachedFile));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        GStatBuf status = {0};
        char *path = g_build_filename(folder, name, NULL);
        g_lstat(path, &status);
        g_array_append_val(files,
                           ((CachedFile){path, status.st_mtime, MAX(status.st_size, DISK_BLOCK)}));
    }
    g_array_sort(files, newest_first);
    gint64 bytes = 0;
    for (guint i = 0; i < files->len; i++) {
        CachedFile *file = &g_array_index(files, CachedFile, i);
        bytes += file->bytes;
        if (bytes > LIMIT_CONVERSION_CACHE_BYTES)
            g_unlink(file->path);
        g_free(file->path);
    }
}

void conversion_cache_save(const char *path, const Conversion *conversion) {
    GVariantBuilder pages;
    g_variant_builder_init(&pages, G_VARIANT_TYPE("a(tu)"));
    for (guint i = 0; conversion->pages && i < conversion->pages->len; i++) {
        const PageStart *page = &g_array_index(conversion->pages, PageStart, i);
        g_variant_builder_add(&pages, "(tu)", (guint64)page->start, page->number);
    }
    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new(ENTRY_TYPE, conversion->text, conversion->fault, &pages));
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) == 0 &&
        g_file_set_contents_full(path, g_variant_get_data(entry), (gssize)g_variant_get_size(entry),
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
        trim(folder);
}
