#include "read/table/text_stream.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, LONGEST_CHARACTER = 4 };

struct TextStream {
    char *name;
    int descriptor;   // -1 for a text in memory
    const char *text; // that text
    gzFile file;      // NULL until the first block is read
    GString *buffer;  // bytes that have been read
    size_t at;        // the first of them that has not been given out
    size_t total;     // bytes read since the start
    guint line;
    bool is_drained; // the buffer holds the last byte
    bool has_mark;
};

static bool fail_too_large(const char *name, GError **error) {
    return fail(error, ERROR_USAGE, "%s is larger than the limit of %d MiB; split it", name,
                LIMIT_DATA_BYTES >> 20);
}

static bool fail_to_read(const char *name, GError **error) {
    return fail(error, ERROR_USAGE, "cannot read %s: %s", name, file_error_text(errno));
}

int scratch_file_open(GError **error) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "reckon-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0)
        fail(error, ERROR_USAGE, "cannot write in %s: %s", g_get_tmp_dir(), file_error_text(errno));
    else
        unlink(path);
    return descriptor;
}

static bool copy_pipe(int from, int to, const char *name, GError **error) {
    char block[BLOCK_BYTES];
    size_t total = 0;
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(from, block, sizeof block))) != 0;) {
        if (size < 0)
            return fail_to_read(name, error);
        if ((total += (size_t)size) > LIMIT_DATA_BYTES)
            return fail_too_large(name, error);
        if (write(to, block, (size_t)size) != size)
            return fail(error, ERROR_USAGE,
                        "%s has no room for a copy of %s; set TMPDIR to a folder that has",
                        g_get_tmp_dir(), name);
    }
    return true;
}

int seekable_file_open(const char *path, const char *name, GError **error) {
    bool is_input = strcmp(path, "-") == 0;
    int file =
        is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    int copy = -1;
    if (file < 0 || fstat(file, &status) != 0)
        fail_to_read(name, error);
    else if (status.st_size > LIMIT_DATA_BYTES)
        fail_too_large(name, error);
    else if (S_ISREG(status.st_mode) && lseek(file, 0, SEEK_CUR) == 0)
        return file;
    else
        copy = scratch_file_open(error);
    if (copy >= 0 && !copy_pipe(file, copy, name, error)) {
        close(copy);
        copy = -1;
    }
    if (file >= 0)
        close(file);
    return copy;
}

TextStream *text_stream_new(int descriptor, const char *name) {
    TextStream *stream = g_new(TextStream, 1);
    *stream = (TextStream){g_strdup(name), descriptor, .buffer = g_string_new(NULL), .line = 1};
    return stream;
}

TextStream *text_stream_of_text(const char *text, const char *name) {
    TextStream *stream = text_stream_new(-1, name);
    stream->text = text;
    return stream;
}

void text_stream_rewind(TextStream *stream) {
    g_clear_pointer(&stream->file, gzclose);
    g_string_truncate(stream->buffer, 0);
    stream->at = stream->total = 0;
    stream->line = 1;
    stream->is_drained = false;
}

void text_stream_free(TextStream *stream) {
    g_clear_pointer(&stream->file, gzclose);
    g_string_free(stream->buffer, TRUE);
    g_free(stream->name);
    g_free(stream);
}

// Appends a block of the file to the buffer.
static bool read_file_block(TextStream *stream, GError **error) {
    if (!stream->file && lseek(stream->descriptor, 0, SEEK_SET) == 0)
        stream->file = gzdopen(fcntl(stream->descriptor, F_DUPFD_CLOEXEC, 0), "rb");
    if (!stream->file)
        return fail_to_read(stream->name, error);
    char block[BLOCK_BYTES];
    int size = gzread(stream->file, block, sizeof block);
    int code = Z_OK;
    gzerror(stream->file, &code);
    if (code != Z_OK)
        return fail(error, ERROR_USAGE, "cannot read %s: %s", stream->name,
                    code == Z_ERRNO ? file_error_text(errno)
                                    : "its gzip data is damaged or cut short");
    g_string_append_len(stream->buffer, block, size);
    return true;
}

static bool refill(TextStream *stream, GError **error) {
    GString *buffer = g_string_erase(stream->buffer, 0, (gssize)stream->at);
    size_t kept = buffer->len;
    bool is_first = stream->total == 0;
    stream->at = 0;
    if (stream->text)
        g_string_append_len(buffer, stream->text + stream->total,
                            (gssize)strnlen(stream->text + stream->total, BLOCK_BYTES));
    else if (!read_file_block(stream, error))
        return false;
    stream->total += buffer->len - kept;
    stream->is_drained = buffer->len - kept < BLOCK_BYTES;
    if (is_first) {
        stream->at = (size_t)(text_after_bom(buffer->str) - buffer->str);
        stream->has_mark = stream->at > 0;
    }
    if (is_first && !stream->text && !file_format_check(buffer, stream->name, error))
        return false;
    return stream->total <= LIMIT_DATA_BYTES || fail_too_large(stream->name, error);
}

bool text_stream_next(TextStream *stream, TextPiece *piece, GError **error) {
    GString *buffer = stream->buffer;
    if (!stream->is_drained && buffer->len - stream->at <= 2 * LONGEST_CHARACTER &&
        !refill(stream, error))
        return false;
    const char *start = buffer->str + stream->at;
    // The last bytes wait for the next block, which may hold the rest of a character or line end.
    const char *limit = buffer->str + buffer->len - (stream->is_drained ? 0 : LONGEST_CHARACTER);
    const char *end = start;
    while (end < limit && *end != '\n' && *end != '\r')
        end++;
    bool ends_line = end < limit;
    if (ends_line)
        end += 1 + (end[0] == '\r' && end[1] == '\n');
    for (int i = 1; !ends_line && i < LONGEST_CHARACTER && (*end & 0xc0) == 0x80; i++)
        end++;
    *piece = (TextPiece){start, (size_t)(end - start), stream->line, ends_line};
    if (!g_utf8_validate_len(start, piece->length, NULL))
        return fail(error, ERROR_USAGE, "%s:%u: this is not UTF-8 text; save the file as UTF-8",
                    stream->name, stream->line);
    stream->at += piece->length;
    stream->line += ends_line;
    return piece->length > 0;
}

guint text_stream_next_line(TextStream *stream, GString *line, GError **error) {
    g_autoptr(GError) fault = NULL;
    TextPiece piece = {0};
    guint number = 0;
    g_string_truncate(line, 0);
    while (!piece.ends_line && !fault && text_stream_next(stream, &piece, &fault)) {
        number = piece.line;
        if (g_string_append_len(line, piece.text, (gssize)piece.length)->len > LIMIT_ROW_BYTES)
            fail(&fault, ERROR_USAGE, "%s:%u: this line is longer than the limit of %d MiB",
                 stream->name, number, LIMIT_ROW_BYTES >> 20);
    }
    g_string_truncate(line, strcspn(line->str, "\r\n"));
    if (!fault)
        return number;
    g_propagate_error(error, g_steal_pointer(&fault));
    return 0;
}

char *text_stream_start(TextStream *stream, size_t bytes, GError **error) {
    g_autoptr(GError) fault = NULL;
    g_autoptr(GString) start = g_string_new(NULL);
    text_stream_rewind(stream);
    for (TextPiece piece; start->len < bytes && text_stream_next(stream, &piece, &fault);)
        g_string_append_len(start, piece.text, (gssize)piece.length);
    text_stream_rewind(stream);
    if (!fault)
        return g_string_free(g_steal_pointer(&start), FALSE);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

const char *text_stream_name(const TextStream *stream) {
    return stream->name;
}

bool text_stream_has_mark(const TextStream *stream) {
    return stream->has_mark;
}
