// The text is first cut into small pieces, each of which knows its tokens and how strong a break
// follows it. A part then takes as many pieces as fit, and goes back to the strongest break in its
// second half.
#include "read/documents/token_split.h"

#include "base/text.h"
#include "read/documents/sentences.h"

#include <string.h>

enum { LONGEST_PIECE = 256 }; // in bytes

// In rising order of how well a part ends there.
typedef enum {
    IN_WORD,
    AFTER_WORD,
    AFTER_LINE,
    AFTER_NAME, // a sentence's end, unless its last word is an unknown abbreviation
    AFTER_SENTENCE,
    AFTER_PARAGRAPH,
    AFTER_ITEM,
} Break;

// The text from the end of the piece before it. Parts are made of whole pieces.
typedef struct {
    gsize end;
    guint tokens;
    Break after;
} Segment;

typedef struct {
    const char *text;
    const TokenSplit *how;
    gsize sentence_end, line_end; // the next of each, so that neither is looked for twice
    guint item;
} BreakScan;

static gsize next_item_end(BreakScan *scan, gsize at) {
    const GArray *ends = scan->how->item_ends;
    while (ends && scan->item < ends->len && g_array_index(ends, gsize, scan->item) <= at)
        scan->item++;
    return ends && scan->item < ends->len ? g_array_index(ends, gsize, scan->item) : G_MAXSIZE;
}

static bool is_in_header(const BreakScan *scan, gsize end) {
    const char *text = scan->text;
    const TextTable *table = table_with_row_at(scan->how->tables, end);
    if (!table && text[end] == '|') // Markdown's rule is the header's second line
        table = table_with_row_at(scan->how->tables, end + strcspn(text + end, "\n") + 1);
    return table && table->header.to >= end && table->header.from < end;
}

// A line of prose that ends with a title goes on into the next.
static gsize end_of_line(const BreakScan *scan, gsize at) {
    const char *text = scan->text;
    gsize end = at + strcspn(text + at, "\n");
    while (text[end] && text[end + 1] != '\n' && !table_with_row_at(scan->how->tables, end + 1) &&
           abbreviation_before(text + at, end - at) == ABBREVIATION_KNOWN)
        end += 1 + strcspn(text + end + 1, "\n");
    return end;
}

static Segment next_break(BreakScan *scan, gsize at) {
    const char *text = scan->text;
    const TextTable *table = table_with_row_at(scan->how->tables, at);
    if (scan->line_end <= at) {
        scan->line_end = table ? table_next_row(table, text, at) : end_of_line(scan, at);
        scan->line_end += strspn(text + scan->line_end, "\n");
    }
    if (scan->sentence_end <= at)
        scan->sentence_end = at + sentences_first_length(text + at);
    bool is_row = table != NULL;
    gsize end = is_row ? scan->line_end : MIN(scan->line_end, scan->sentence_end);
    if (next_item_end(scan, at) <= end)
        return (Segment){next_item_end(scan, at), .after = AFTER_ITEM};
    if (!is_row && is_in_header(scan, end))
        return (Segment){end, .after = AFTER_WORD};
    if (end >= 2 && memcmp(text + end - 2, "\n\n", 2) == 0)
        return (Segment){end, .after = AFTER_PARAGRAPH};
    if (!is_row && end != scan->sentence_end)
        return (Segment){end, .after = AFTER_LINE};
    bool is_doubtful = !is_row && abbreviation_before(text, end) != ABBREVIATION_NONE;
    return (Segment){end, .after = is_doubtful ? AFTER_NAME : AFTER_SENTENCE};
}

static Segment shorter_piece(const char *text, gsize at, gsize longest) {
    for (gsize end = at + longest; end > at; end--)
        if (g_ascii_isspace(text[end - 1]) &&
            abbreviation_before(text + at, end - at) != ABBREVIATION_KNOWN)
            return (Segment){end, .after = AFTER_WORD};
    gsize end = at + longest;
    while (((guchar)text[end] & 0xc0) == 0x80)
        end++;
    return (Segment){end, .after = IN_WORD};
}

static GArray *find_pieces(const char *text, Range whole, const TokenSplit *how) {
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Segment));
    BreakScan scan = {text, how};
    gsize longest = CLAMP(how->size / 2, 1, LONGEST_PIECE); // no token is shorter than a byte
    for (gsize at = whole.from; at < whole.to;) {
        Segment piece = next_break(&scan, at);
        piece.end = MIN(piece.end, whole.to);
        bool stays_whole = how->keeps_rows && table_with_row_at(how->tables, at);
        bool is_counted = stays_whole || piece.end - at <= LONGEST_PIECE;
        piece.tokens = is_counted ? tokens_count(&how->tokenizer, text + at, piece.end - at) : 0;
        if (!stays_whole && piece.end - at > longest && (!is_counted || piece.tokens > how->size)) {
            piece = shorter_piece(text, at, longest);
            piece.tokens = tokens_count(&how->tokenizer, text + at, piece.end - at);
        }
        g_array_append_val(pieces, piece);
        at = piece.end;
    }
    return pieces;
}

// The last piece of the part that starts with `first`, which goes at least as far as `least`.
static guint last_of_part(const GArray *all, guint first, guint least, guint size) {
    const Segment *pieces = (Segment *)all->data;
    guint late = G_MAXUINT;     // the best break in its second half
    guint sentence = G_MAXUINT; // the last whole one anywhere
    guint last = least;
    guint64 tokens = 0;
    for (guint i = first; i < all->len && (tokens += pieces[i].tokens) <= size; i++) {
        if (i < least)
            continue;
        last = i;
        if (pieces[i].after >= AFTER_NAME)
            sentence = i;
        if (tokens > size / 2 && (late == G_MAXUINT || pieces[i].after >= pieces[late].after))
            late = i;
    }
    if (last + 1 == all->len)
        return last;
    if (sentence != G_MAXUINT && (late == G_MAXUINT || pieces[late].after < AFTER_LINE))
        return sentence;
    return late == G_MAXUINT ? last : late;
}

// The next part's first piece: as far back as the overlap asks, at a break as good as this one's.
static guint first_of_next(const GArray *all, guint first, guint last, const TokenSplit *how) {
    const Segment *pieces = (Segment *)all->data;
    Break wanted = MIN(pieces[last].after, AFTER_NAME);
    guint start = last + 1;
    guint tokens = 0;
    for (guint i = last; i > first && how->overlap && pieces[i].after != AFTER_ITEM; i--) {
        tokens += pieces[i].tokens;
        if (tokens > how->size / 2 || (tokens > how->overlap && start <= last))
            break;
        if (pieces[i - 1].after >= wanted)
            start = i;
    }
    return start;
}

static guint room_under_headings(gsize from, guint size, const TokenSplit *how) {
    g_autofree char *lead = how->headings ? headings_lead(how->headings, from) : NULL;
    guint repeated = lead && *lead ? tokens_count(&how->tokenizer, lead, strlen(lead)) : 0;
    return size - MIN(repeated, size / 2);
}

GArray *cut_by_tokens(const char *text, Range whole, const TokenSplit *how) {
    g_autoptr(GArray) pieces = find_pieces(text, whole, how);
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Range));
    for (guint first = 0, least = 0; least < pieces->len;) {
        gsize from = first ? g_array_index(pieces, Segment, first - 1).end : whole.from;
        guint size = room_under_headings(from, first ? how->size : how->first_size, how);
        guint last = last_of_part(pieces, first, least, size);
        guint64 tokens = 0;
        for (guint i = first; i <= last; i++)
            tokens += g_array_index(pieces, Segment, i).tokens;
        if (tokens > size && first < least) { // the overlap leaves no room for anything new
            first = least;
            continue;
        }
        g_array_append_val(parts, ((Range){from, g_array_index(pieces, Segment, last).end}));
        first = first_of_next(pieces, first, last, how);
        least = last + 1;
    }
    return parts->len ? parts : g_array_append_val(parts, whole);
}

enum { LONGEST_SENTENCE = 600 }; // bytes; more than that is no prose, but a log or a list

// A sentence also ends with the line before a table's row.
static gsize end_before_rows(const char *text, Range sentence, const GArray *tables) {
    for (gsize at = sentence.from; at < sentence.to; at++)
        if (text[at] == '\n' && table_with_row_at(tables, at + 1))
            return at + 1;
    return sentence.to;
}

GArray *cut_into_sentences(const char *text, Range within, const GArray *tables) {
    g_autofree char *slice = g_strndup(text + within.from, within.to - within.from);
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Range));
    for (gsize from = within.from, sentence_end = 0; from < within.to;) {
        const TextTable *table = table_with_row_at(tables, from);
        if (!table && sentence_end <= from)
            sentence_end = from + MAX(sentences_first_length(slice + (from - within.from)), 1);
        gsize end = table ? MIN(table_next_row(table, text, from), within.to)
                          : end_before_rows(text, (Range){from, sentence_end}, tables);
        bool is_lines = !table && (end - from > LONGEST_SENTENCE || end < sentence_end);
        for (gsize to; from < end; from = to) {
            const char *line_end = is_lines ? memchr(text + from, '\n', end - from) : NULL;
            to = line_end ? (gsize)(line_end - text) + 1 : end;
            if (strspn(text + from, " \t\r\n") < to - from)
                g_array_append_val(pieces, ((Range){from, to}));
        }
    }
    return pieces;
}
