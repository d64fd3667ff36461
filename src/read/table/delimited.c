#include "read/table/delimited.h"

#include "base/error.h"
#include "base/limits.h"

#include <csv.h>

typedef struct {
    RecordSource source;
    TextStream *stream;
    guint first_line;
    struct csv_parser parser;
    TableRecord *record; // the one being read
    bool is_whole;       // its last cell has been read
} DelimitedSource;

static void end_cell(void *text, size_t length, void *payload) {
    DelimitedSource *source = payload;
    table_record_add(source->record, text, length, CELL_TEXT);
}

static void end_record(int terminator, void *payload) {
    DelimitedSource *source = payload;
    source->is_whole = true;
}

static int is_never_space(unsigned char character) {
    return false;
}

// A quote in a cell that did not begin with one, as in 5" nail, is text.
static bool feed(DelimitedSource *source, const TextPiece *piece) {
    struct csv_parser *parser = &source->parser;
    const char *at = piece->text;
    const char *end = at + piece->length;
    unsigned char strict = (unsigned char)csv_get_opts(parser);
    while ((at += csv_parse(parser, at, (size_t)(end - at), end_cell, end_record, source)) < end) {
        if (parser->quoted || csv_error(parser) != CSV_EPARSE)
            return false;
        csv_set_opts(parser, strict & ~CSV_STRICT);
        at += csv_parse(parser, at, 1, end_cell, end_record, source);
        csv_set_opts(parser, strict);
    }
    return true;
}

static bool fail_malformed(GError **error) {
    return fail(error, ERROR_USAGE,
                "a quoted cell in this row has no end, or a quote in it is not doubled");
}

// Reads a piece of the record, which had `bytes` before it.
static bool read_piece(DelimitedSource *source, const TextPiece *piece, size_t bytes,
                       GError **error) {
    source->record->last_line = piece->line;
    if (bytes + piece->length > LIMIT_ROW_BYTES)
        return fail(error, ERROR_USAGE,
                    "this row is longer than the limit of %d MiB; check it for a quote with no end",
                    LIMIT_ROW_BYTES >> 20);
    if (!feed(source, piece))
        return fail_malformed(error);
    return source->record->cells->len <= LIMIT_COLUMNS ||
           fail(error, ERROR_USAGE, "this row has more cells than the limit of %d", LIMIT_COLUMNS);
}

static TableRecord *next_record(RecordSource *self, GError **error) {
    DelimitedSource *source = (DelimitedSource *)self;
    g_autoptr(TableRecord) record = source->record = table_record_new(0);
    g_autoptr(GError) fault = NULL;
    bool is_sound = true;
    size_t bytes = 0;
    source->is_whole = false;
    for (TextPiece piece; is_sound && !(source->is_whole && record->cells->len) &&
                          text_stream_next(source->stream, &piece, &fault);) {
        if (piece.line < source->first_line)
            continue;
        if (!record->line || source->is_whole) // the line before was blank
            record->line = piece.line;
        source->is_whole = false;
        is_sound = read_piece(source, &piece, bytes, &fault);
        bytes = source->is_whole ? 0 : bytes + piece.length;
    }
    if (!fault && !source->is_whole && csv_fini(&source->parser, end_cell, end_record, source) != 0)
        is_sound = fail_malformed(&fault);
    if (!fault)
        return record->cells->len ? g_steal_pointer(&record) : NULL;
    if (!is_sound)
        g_prefix_error(&fault, "%s:%u: ", text_stream_name(source->stream), record->line);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

static void free_source(RecordSource *self) {
    csv_free(&((DelimitedSource *)self)->parser);
    g_free(self);
}

RecordSource *delimited_source_new(TextStream *stream, const CsvDialect *dialect) {
    enum { GROWTH_BYTES = 1 << 16 };
    DelimitedSource *source = g_new(DelimitedSource, 1);
    *source = (DelimitedSource){{next_record, free_source}, stream, dialect->first_line};
    text_stream_rewind(stream);
    csv_init(&source->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&source->parser, (unsigned char)dialect->separator);
    csv_set_quote(&source->parser, dialect->has_quotes ? '"' : '\0');
    csv_set_blk_size(&source->parser, GROWTH_BYTES);
    if (!dialect->trims_spaces)
        csv_set_space_func(&source->parser, is_never_space);
    return &source->source;
}
