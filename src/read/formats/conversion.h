// What comes of turning a PDF, a Word document or a web page into text. The text is Markdown.
#pragma once

#include "base/text_file.h"

typedef struct {
    char *text;    // NULL if none could be had
    GArray *pages; // PageStart, or NULL for a format with no pages
    // Why there is no text, or what the text lacks; else NULL. It reads on from the file's name, as
    // in "is locked with a password".
    char *fault;
    bool may_change; // another try may give more, so it is not to be cached
} Conversion;

void conversion_clear(Conversion *conversion);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conversion, conversion_clear)

Conversion conversion_failed(const char *format, ...) G_GNUC_PRINTF(1, 2);
Conversion conversion_too_large(void);
Conversion conversion_too_slow(void);

// The monotonic time at which a conversion that starts now must give up.
gint64 conversion_deadline(void);

// A descriptor of a file in memory that holds the bytes, or -1 with errno set.
int conversion_input(const GString *bytes);
