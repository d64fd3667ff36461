// One text of an input field as it was given, so that a place in the field leads back to it.
#pragma once

#include <glib.h>

typedef struct {
    const char *field; // the task's own name
    char *file;        // may be NULL
    char *text;        // tidy: with no byte order mark, blank ends or CRLF
    gsize length;
    gsize start;                  // of that in the field's text
    gsize end;                    // there too, with any tag and space after it
    gsize skipped, skipped_lines; // before it
    GArray *returns;              // guint32: the places in it before which a CR was dropped
    GArray *pages;                // PageStart, by the bytes of the given text; or NULL
} InputText;

InputText *input_text_new(const char *field, const char *file, const char *given);
void input_text_free(InputText *text);

// The field's text: each of these between numbered tags. It sets their places.
char *input_texts_join(const GPtrArray *texts);

// The byte of the given text that is at this place in the field.
gsize input_text_offset(const InputText *text, gsize place);
// Its page there, from 1; or 0 for a text with no pages.
guint input_text_page(const InputText *text, gsize place);
// Its line there, from 1. `before` is an earlier place in it and `line` that one's, or both are 0.
gsize input_text_line(const InputText *text, gsize place, gsize before, gsize line);
