#include "read/table/xml_part.h"

#include "base/error.h"
#include "base/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The rows of one parsed block are held together, and each cell may name a long shared string.
enum { PARSED_BYTES = 4 << 10 };
enum { BLOCK_BYTES = 1 << 16, MOST_DEPTH = 100, LONGEST_TAG = 256 << 10 };

// An archive with an offset of its own, so that several can read one descriptor.
typedef struct {
    struct archive *archive;
    int descriptor;
    la_int64_t offset;
    char block[BLOCK_BYTES];
} ZipReader;

struct XmlPart {
    ZipReader *zip;
    XML_Parser parser;
    const XmlHandlers *handlers;
    void *payload;
    la_int64_t unread; // bytes, of the size that the archive's directory gives
    size_t unparsed;   // bytes given to Expat since it last reported something
    guint depth;
    bool is_finished;
};

static la_ssize_t read_block(struct archive *archive, void *payload, const void **block) {
    ZipReader *zip = payload;
    ssize_t size = pread(zip->descriptor, zip->block, sizeof zip->block, zip->offset);
    zip->offset += MAX(size, 0);
    *block = zip->block;
    return size;
}

static la_int64_t seek(struct archive *archive, void *payload, la_int64_t offset, int whence) {
    ZipReader *zip = payload;
    struct stat status;
    if (whence == SEEK_END && fstat(zip->descriptor, &status) != 0)
        return ARCHIVE_FATAL;
    la_int64_t base = whence == SEEK_END ? status.st_size : whence == SEEK_CUR ? zip->offset : 0;
    return zip->offset = base + offset;
}

static la_int64_t skip(struct archive *archive, void *payload, la_int64_t bytes) {
    ((ZipReader *)payload)->offset += bytes;
    return bytes;
}

static void zip_free(ZipReader *zip) {
    archive_read_free(zip->archive);
    g_free(zip);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipReader, zip_free)

static bool fail_damaged(GError **error) {
    return fail(error, ERROR_USAGE, "the workbook is damaged or cut short; save it again");
}

bool zip_fail_too_large(GError **error) {
    return fail(error, ERROR_USAGE,
                "the workbook expands past the limit of %d MiB; save the sheet as CSV",
                LIMIT_WORKBOOK_BYTES >> 20);
}

static ZipReader *zip_open(int descriptor, GError **error) {
    g_autoptr(ZipReader) zip = g_new0(ZipReader, 1);
    zip->archive = archive_read_new();
    zip->descriptor = descriptor;
    archive_read_support_format_zip_seekable(zip->archive);
    archive_read_set_seek_callback(zip->archive, seek);
    if (archive_read_open2(zip->archive, zip, NULL, read_block, skip, NULL) == ARCHIVE_OK)
        return g_steal_pointer(&zip);
    fail_damaged(error);
    return NULL;
}

// NULL after the last.
static struct archive_entry *next_entry(ZipReader *zip) {
    struct archive_entry *entry = NULL;
    int status = archive_read_next_header(zip->archive, &entry);
    return status == ARCHIVE_OK || status == ARCHIVE_WARN ? entry : NULL;
}

bool zip_is_archive(int descriptor) {
    char magic[4];
    return pread(descriptor, magic, sizeof magic, 0) == sizeof magic &&
           memcmp(magic, "PK\3\4", sizeof magic) == 0;
}

GStrv zip_list(int descriptor, bool *is_too_large, GError **error) {
    g_autoptr(ZipReader) zip = zip_open(descriptor, error);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    guint64 bytes = 0;
    guint count = 0;
    for (struct archive_entry *entry; zip && (entry = next_entry(zip));) {
        bytes += MIN((guint64)archive_entry_size(entry), G_MAXUINT32);
        if (bytes > LIMIT_WORKBOOK_BYTES || ++count > LIMIT_WORKBOOK_FILES) {
            if (is_too_large)
                *is_too_large = true;
            zip_fail_too_large(error);
            return NULL;
        }
        if (archive_entry_pathname(entry))
            g_strv_builder_add(names, archive_entry_pathname(entry));
    }
    return zip ? g_strv_builder_end(names) : NULL;
}

static const char *local_name(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(*attributes), name) == 0)
            return attributes[1];
    return NULL;
}

static void on_start(void *payload, const char *element, const char **attributes) {
    XmlPart *part = payload;
    part->unparsed = 0;
    if (++part->depth > MOST_DEPTH)
        XML_StopParser(part->parser, XML_FALSE);
    else if (part->handlers->start)
        part->handlers->start(part->payload, local_name(element), attributes);
}

static void on_end(void *payload, const char *element) {
    XmlPart *part = payload;
    part->depth--;
    if (part->handlers->end)
        part->handlers->end(part->payload, local_name(element));
}

static void on_text(void *payload, const char *text, int length) {
    XmlPart *part = payload;
    part->unparsed = 0;
    if (part->handlers->text)
        part->handlers->text(part->payload, text, (size_t)length);
}

// No workbook has a document type, and its entities could expand without bound.
static void on_document_type(void *payload, const char *name, const char *system_id,
                             const char *public_id, int has_subset) {
    XML_StopParser(((XmlPart *)payload)->parser, XML_FALSE);
}

XmlPart *xml_part_open(int descriptor, const char *path, const XmlHandlers *handlers, void *payload,
                       GError **error) {
    g_autoptr(ZipReader) zip = zip_open(descriptor, error);
    for (struct archive_entry *entry; zip && (entry = next_entry(zip));) {
        const char *name = archive_entry_pathname(entry);
        if (!name || g_ascii_strcasecmp(name, path) != 0)
            continue;
        XmlPart *part = g_new(XmlPart, 1);
        *part = (XmlPart){g_steal_pointer(&zip), XML_ParserCreate(NULL), handlers, payload,
                          archive_entry_size(entry)};
        XML_SetUserData(part->parser, part);
        XML_SetElementHandler(part->parser, on_start, on_end);
        XML_SetCharacterDataHandler(part->parser, on_text);
        XML_SetStartDoctypeDeclHandler(part->parser, on_document_type);
        return part;
    }
    if (zip)
        fail_damaged(error);
    return NULL;
}

bool xml_part_advance(XmlPart *part, GError **error) {
    char block[PARSED_BYTES];
    if (part->is_finished)
        return false;
    la_ssize_t size = archive_read_data(part->zip->archive, block, sizeof block);
    part->is_finished = size <= 0;
    // The limit was checked against the directory, so a file may not be larger than that says.
    if (size < 0 || (part->unread -= size) < 0 || (part->unparsed += (size_t)size) > LONGEST_TAG ||
        XML_Parse(part->parser, block, (int)size, size == 0) != XML_STATUS_OK)
        return fail_damaged(error);
    return true;
}

void xml_part_free(XmlPart *part) {
    XML_ParserFree(part->parser);
    zip_free(part->zip);
    g_free(part);
}

bool xml_part_read(int descriptor, const char *path, const XmlHandlers *handlers, void *payload,
                   GError **error) {
    g_autoptr(XmlPart) part = xml_part_open(descriptor, path, handlers, payload, error);
    bool is_sound = part != NULL;
    while (is_sound && !part->is_finished)
        is_sound = xml_part_advance(part, error);
    return is_sound;
}
