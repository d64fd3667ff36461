#include "data/json_scanner.h"

#include <string.h>

JsonScanner json_scanner_new(TextStream *stream) {
    text_stream_rewind(stream);
    return (JsonScanner){stream, {.line = 1}};
}

void json_scanner_clear(JsonScanner *scanner) {
    g_clear_error(&scanner->error);
}

static bool has_more(JsonScanner *scanner) {
    TextPiece next;
    if (!scanner->piece.length && !scanner->error &&
        text_stream_next(scanner->stream, &next, &scanner->error))
        scanner->piece = next;
    return scanner->piece.length > 0;
}

static void advance(JsonScanner *scanner, size_t bytes) {
    scanner->piece.text += bytes;
    scanner->piece.length -= bytes;
}

char json_scanner_peek(JsonScanner *scanner) {
    for (; has_more(scanner); advance(scanner, 1))
        if (!strchr(" \t\r\n", *scanner->piece.text))
            return *scanner->piece.text;
    scanner->has_ended = true;
    return '\0';
}

bool json_scanner_accept(JsonScanner *scanner, char character) {
    bool is_there = json_scanner_peek(scanner) == character;
    if (is_there)
        advance(scanner, 1);
    return is_there;
}

typedef struct {
    size_t depth; // of brackets and braces
    bool is_in_string, is_escaped;
    bool has_ended;
} ValueExtent;

// A line end cannot be in a string, so it ends a value whose quotes are wrong.
static void read_character(ValueExtent *value, char character) {
    if (value->is_in_string) {
        value->is_in_string = value->is_escaped || character != '"';
        value->is_escaped = !value->is_escaped && character == '\\';
        value->has_ended = character == '\n' || (!value->is_in_string && !value->depth);
    } else if (character == '"') {
        value->is_in_string = true;
    } else if (character == '[' || character == '{') {
        value->depth++;
    } else if (character == ']' || character == '}') {
        value->has_ended = value->depth-- <= 1;
    }
}

void json_scanner_take(JsonScanner *scanner, GString *text) {
    ValueExtent value = {0};
    for (bool is_first = true; !value.has_ended && has_more(scanner);) {
        size_t length = 0;
        while (!value.has_ended && length < scanner->piece.length) {
            char character = scanner->piece.text[length];
            bool is_after_word =
                !is_first && !value.depth && !value.is_in_string && strchr(" \t\r\n,]", character);
            value.has_ended = is_after_word;
            if (!is_after_word)
                read_character(&value, scanner->piece.text[length++]);
            is_first = false;
        }
        if (text)
            g_string_append_len(text, scanner->piece.text, (gssize)length);
        advance(scanner, length);
    }
}

guint json_scanner_line(const JsonScanner *scanner) {
    return scanner->piece.line + (scanner->has_ended && scanner->piece.ends_line);
}
