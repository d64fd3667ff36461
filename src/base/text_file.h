// Tells a file of text from any other, and gives its text as UTF-8.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Replaces UTF-16 or UTF-32 that has a byte order mark by UTF-8. Anything else stays as it is.
void text_file_decode(GString *bytes);

// The text from here up to the next start is on that page. A footnote may come after the start of
// a later page, so a page can start more than once.
typedef struct {
    gsize start;
    guint number; // from 1, as a viewer counts the file's pages
} PageStart;

typedef struct {
    char *text;
    char *error;      // why there is no text, or what the text lacks; it names the file
    bool is_document; // what was not read holds words, unlike a picture or a program
    GArray *pages;    // PageStart, in order; NULL for a file with no pages
} TextFile;

// Whether its first bytes show that the file is not text. It is then given its error.
bool text_file_refuse(TextFile *file, const GString *start, const char *name);

// Takes all of the file's bytes, and gives it its text or its error.
void text_file_take(TextFile *file, GString *bytes, const char *name);

void text_file_clear(TextFile *file);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextFile, text_file_clear)

// Fails, with the format's name and a command that converts it, for a file that is known not to be
// text.
bool file_format_check(const GString *bytes, const char *path, GError **error);
