// Finds where each JSON value of a stream ends, so that values can be parsed one at a time.
#pragma once

#include "read/table/text_stream.h"

typedef struct {
    TextStream *stream;
    TextPiece piece; // what is left of the one being read
    bool has_ended;  // nothing but white space was left
    GError *error;   // of the stream, which then seems to have ended
} JsonScanner;

// At the stream's start.
JsonScanner json_scanner_new(TextStream *stream);
void json_scanner_clear(JsonScanner *scanner);

// Passes over white space, and gives the character after it; NUL at the end.
char json_scanner_peek(JsonScanner *scanner);
// Passes over that character if it is this one.
bool json_scanner_accept(JsonScanner *scanner, char character);

// Passes over one value, which is not checked. Appends its text to `text`, unless that is NULL.
void json_scanner_take(JsonScanner *scanner, GString *text);

// The line of the character that was last looked at.
guint json_scanner_line(const JsonScanner *scanner);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonScanner, json_scanner_clear)
