#include "read/sentence_split.h"

#include "base/sentences.h"

#include <string.h>

enum { LONGEST_SENTENCE = 600 }; // bytes; more than that is no prose, but a log or a list

static gsize line_length(const char *text) {
    gsize length = strcspn(text, "\n");
    return length + (text[length] != '\0');
}

GArray *cut_into_sentences(const char *text, Range within, const GArray *tables) {
    g_autofree char *slice = g_strndup(text + within.from, within.to - within.from);
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Range));
    for (gsize from = 0; slice[from];) {
        gsize end = from + MAX(sentence_length(slice + from), 1);
        bool ends_in_row = table_with_row_at(tables, within.from + end - 1) != NULL;
        bool is_lines = end - from > LONGEST_SENTENCE || ends_in_row ||
                        table_with_row_at(tables, within.from + from);
        end += ends_in_row ? line_length(slice + end - 1) - 1 : 0;
        for (gsize to; from < end; from = to) {
            const char *line_end = is_lines ? memchr(slice + from, '\n', end - from) : NULL;
            to = line_end ? (gsize)(line_end - slice) + 1 : end;
            if (strspn(slice + from, " \t\r\n") < to - from)
                g_array_append_val(pieces, ((Range){within.from + from, within.from + to}));
        }
    }
    return pieces;
}
