// An Excel workbook (.xlsx): a zip archive of XML files, as ECMA-376 describes it.
#pragma once

#include "read/table/shared_strings.h"

typedef struct {
    char *name;
    char *path;           // of its part in the archive
    gsize expanded_bytes; // what its cells have been found to take
} Sheet;

typedef struct {
    char *name; // of the file, for messages
    int descriptor;
    GArray *sheets;  // Sheet: those that are not hidden, in order
    GArray *formats; // NumberFormat, by a cell's style
    SharedStrings *strings;
    bool counts_from_1904;
} Workbook;

// Whether the file is a zip archive. workbook_open says more if it is another kind of archive.
bool workbook_is_at(const char *path);

Workbook *workbook_open(const char *path, GError **error);
// Takes the descriptor, even if it fails.
Workbook *workbook_open_descriptor(int descriptor, const char *name, GError **error);
void workbook_free(Workbook *workbook);

Sheet *workbook_sheet(const Workbook *workbook, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbook, workbook_free)
