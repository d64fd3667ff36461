// The texts that a workbook's cells refer to by number. Only the first stay in memory.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Collects the text of a string, which may come in runs with different fonts.
typedef struct {
    GString *text;
    bool is_in_text;      // inside <t> or <v>
    bool is_in_phonetics; // inside <rPh>, a reading aid that is no part of the text
} RichText;

void rich_text_start(RichText *rich, const char *element);
void rich_text_end(RichText *rich, const char *element);
void rich_text_add(RichText *rich, const char *text, size_t length);

typedef struct SharedStrings SharedStrings;

// `path` is the part of the archive that holds them, or NULL where there is none.
SharedStrings *shared_strings_read(int archive, const char *path, GError **error);
// Replaces `text`. False where there is no such string.
bool shared_strings_get(const SharedStrings *strings, guint64 index, GString *text);
void shared_strings_free(SharedStrings *strings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedStrings, shared_strings_free)
