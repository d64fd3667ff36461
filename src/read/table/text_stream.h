// A file's text in pieces, in constant memory. It can be read again from its start.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A file that has no name, and is gone when it is closed. Returns its descriptor, or -1.
int scratch_file_open(GError **error);

// Opens a file for reading at any offset, or returns -1. What comes from a pipe, or with "-" from
// standard input, is first copied to a scratch file. `name` is for messages.
int seekable_file_open(const char *path, const char *name, GError **error);

typedef struct TextStream TextStream;

// The file is UTF-8, plain or gzipped. The stream does not close the descriptor.
TextStream *text_stream_new(int descriptor, const char *name);
// `text` is UTF-8, and must outlive the stream.
TextStream *text_stream_of_text(const char *text, const char *name);
void text_stream_free(TextStream *stream);

void text_stream_rewind(TextStream *stream);

typedef struct {
    const char *text; // whole characters, with no NUL after them; valid until the next piece
    size_t length;
    guint line;     // that it is on, from 1
    bool ends_line; // it includes the line's end, of any kind
} TextPiece;

// The rest of the current line, or as much of it as is at hand. False at the end, or with `error`.
bool text_stream_next(TextStream *stream, TextPiece *piece, GError **error);

// Replaces `line` by the next line without its end. Returns its number, or 0 as above.
guint text_stream_next_line(TextStream *stream, GString *line, GError **error);

// About the first `bytes` of the text, as a new string. The stream is then at its start.
char *text_stream_start(TextStream *stream, size_t bytes, GError **error);

const char *text_stream_name(const TextStream *stream);
// Whether the text began with a byte order mark, which no piece includes.
bool text_stream_has_mark(const TextStream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextStream, text_stream_free)
