// One XML file inside a zip archive, parsed a block at a time by libarchive and Expat.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct XmlPart XmlPart;

// Names come without their namespace's prefix. Any of the functions may be NULL.
typedef struct {
    void (*start)(void *payload, const char *element, const char **attributes);
    void (*end)(void *payload, const char *element);
    void (*text)(void *payload, const char *text, size_t length);
} XmlHandlers;

// The value of the attribute, whatever its prefix; or NULL.
const char *xml_attribute(const char **attributes, const char *name);

// Whether the file begins as a zip archive does.
bool zip_is_archive(int descriptor);

// The names of the archive's files. Fails where they would unpack to more than a workbook may,
// and then sets `is_too_large`, unless that is NULL.
GStrv zip_list(int descriptor, bool *is_too_large, GError **error);

// Fails with that limit.
bool zip_fail_too_large(GError **error);

// No error names the archive: that is left to the caller.
XmlPart *xml_part_open(int descriptor, const char *path, const XmlHandlers *handlers, void *payload,
                       GError **error);
// Parses one more block. False at the end, or with `error` set.
bool xml_part_advance(XmlPart *part, GError **error);
void xml_part_free(XmlPart *part);

// Parses the whole of a part.
bool xml_part_read(int descriptor, const char *path, const XmlHandlers *handlers, void *payload,
                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlPart, xml_part_free)
