#include "read/formats/pdf/word_boxes.h"

#include "base/limits.h"

#include <math.h>
#include <string.h>

enum { MOST_PAGES = 100000, LONGEST_PHRASE = 2000 };
enum { PHRASE_BYTES = 4 }; // the least that a phrase counts for, against the limit on text

// The columns of a line of output, and the values of the first.
enum { COLUMN_LEVEL, COLUMN_LEFT = 6, COLUMN_TOP, COLUMN_WIDTH, COLUMN_HEIGHT, COLUMN_TEXT = 11 };
enum { LEVEL_PAGE = 1, LEVEL_LINE = 4, LEVEL_WORD };

// The share of a page's height that a stamp on a scan may take, at the top and at the bottom.
#define STAMP_MARGIN 0.12

typedef enum { RUNS_RIGHT, RUNS_DOWN, RUNS_LEFT, RUNS_UP, RUNS_ANY_WAY } LineDirection;

struct WordBoxReader {
    GPtrArray *pages;
    GPtrArray *lines;             // of the last page: each a GPtrArray of PdfPhrase, one a word
    gsize bytes;                  // of all text so far
    gsize characters, unreadable; // of the last page
};

static void page_free(PdfPage *page) {
    g_ptr_array_unref(page->phrases);
    g_ptr_array_unref(page->asides);
    g_free(page);
}

WordBoxReader *word_box_reader_new(void) {
    WordBoxReader *reader = g_new(WordBoxReader, 1);
    *reader = (WordBoxReader){g_ptr_array_new_with_free_func((GDestroyNotify)page_free),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    return reader;
}

// The order of a line's words shows which way it runs. A lone word that is tall is turned, most
// often to the left.
static LineDirection direction_of(const GPtrArray *words) {
    const PdfPhrase *first = words->pdata[0];
    const PdfPhrase *last = words->pdata[words->len - 1];
    double across = last->box.left + last->box.right - first->box.left - first->box.right;
    double down = 2 * (pdf_middle(last->box) - pdf_middle(first->box));
    if (g_utf8_strlen(first->text, -1) + words->len < 5)
        return RUNS_ANY_WAY;
    if (words->len > 1 && fabs(across) >= fabs(down))
        return across >= 0 ? RUNS_RIGHT : RUNS_LEFT;
    if (words->len > 1)
        return down > 0 ? RUNS_DOWN : RUNS_UP;
    if (first->size < 2 * pdf_width(first->box))
        return RUNS_ANY_WAY;
    return g_unichar_iswide(g_utf8_get_char(first->text)) ? RUNS_DOWN : RUNS_UP;
}

static LineDirection main_direction(const GPtrArray *lines) {
    guint words[RUNS_ANY_WAY + 1] = {0};
    for (guint i = 0; i < lines->len; i++) {
        const GPtrArray *line = lines->pdata[i];
        const PdfPhrase *first = line->pdata[0];
        LineDirection direction = direction_of(line);
        bool is_flat = direction == RUNS_ANY_WAY && pdf_width(first->box) > 2 * first->size;
        words[is_flat ? RUNS_RIGHT : direction] += line->len;
    }
    LineDirection most = RUNS_RIGHT;
    for (LineDirection each = RUNS_DOWN; each < RUNS_ANY_WAY; each++)
        most = words[each] > words[most] ? each : most;
    return most;
}

// Turns the word with its page, so that text of that direction runs to the right.
static void turn_upright(PdfPhrase *word, LineDirection direction, double width, double height) {
    PdfBox box = word->box;
    if (direction == RUNS_DOWN)
        word->box = (PdfBox){box.top, width - box.right, box.bottom, width - box.left};
    else if (direction == RUNS_LEFT)
        word->box =
            (PdfBox){width - box.right, height - box.bottom, width - box.left, height - box.top};
    else if (direction == RUNS_UP)
        word->box = (PdfBox){height - box.bottom, box.left, height - box.top, box.right};
    word->size = MAX(word->box.bottom - word->box.top, 1);
}

static void add_phrases(PdfPage *page, const GPtrArray *words) {
    PdfPhrase *phrase = NULL;
    for (guint i = 0; i < words->len; i++) {
        const PdfPhrase *word = words->pdata[i];
        if (phrase && strlen(phrase->text) < LONGEST_PHRASE &&
            word->box.left - phrase->box.right < PDF_WIDE_GAP * MAX(phrase->size, word->size))
            pdf_phrase_append(phrase, word);
        else
            g_ptr_array_add(page->phrases,
                            phrase = pdf_phrase_new(word->box, word->size, g_strdup(word->text)));
        double place = pdf_middle(word->box) / page->height;
        page->inner_words += place > STAMP_MARGIN && place < 1 - STAMP_MARGIN
                                 ? 1 + g_unichar_iswide(g_utf8_get_char(word->text)) *
                                           (guint)g_utf8_strlen(word->text, -1) / 2
                                 : 0;
    }
}

static void add_aside(PdfPage *page, const GPtrArray *words) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", ((PdfPhrase *)words->pdata[i])->text);
    g_ptr_array_add(page->asides, g_string_free(text, FALSE));
}

// Poppler gives a page's size as it is before the page's own rotation, and its words' boxes after.
static bool is_sideways(const PdfPage *page, const GPtrArray *lines) {
    for (guint i = 0; i < lines->len; i++) {
        const GPtrArray *words = lines->pdata[i];
        PdfBox box = ((PdfPhrase *)words->pdata[words->len - 1])->box;
        if (box.left > page->width || box.top > page->height)
            return true;
    }
    return false;
}

static void swap_sides(PdfPage *page) {
    double width = page->width;
    page->width = page->height;
    page->height = width;
}

static void drop_empty_line(GPtrArray *lines) {
    if (lines->len && !((GPtrArray *)lines->pdata[lines->len - 1])->len)
        g_ptr_array_remove_index(lines, lines->len - 1);
}

static void finish_page(WordBoxReader *reader) {
    if (!reader->pages->len)
        return;
    PdfPage *page = reader->pages->pdata[reader->pages->len - 1];
    drop_empty_line(reader->lines);
    if (is_sideways(page, reader->lines))
        swap_sides(page);
    double width = page->width;
    double height = page->height;
    LineDirection main = main_direction(reader->lines);
    if (main == RUNS_DOWN || main == RUNS_UP)
        swap_sides(page);
    for (guint i = 0; i < reader->lines->len; i++) {
        const GPtrArray *words = reader->lines->pdata[i];
        LineDirection direction = direction_of(words);
        page->words += words->len;
        bool is_lone_on_turned_page = words->len == 1 && main != RUNS_RIGHT;
        if (direction != main && direction != RUNS_ANY_WAY && !is_lone_on_turned_page) {
            add_aside(page, words);
            continue;
        }
        for (guint j = 0; j < words->len; j++)
            turn_upright(words->pdata[j], main, width, height);
        add_phrases(page, words);
    }
    page->is_garbled = reader->unreadable > 20 && 4 * reader->unreadable > reader->characters;
    reader->characters = reader->unreadable = 0;
    g_ptr_array_set_size(reader->lines, 0);
}

// Ligatures are spelt out, and characters that stand for no letter are counted and left out.
static char *plain_word(WordBoxReader *reader, const char *printed) {
    enum { SOFT_HYPHEN = 0xad, HYPHEN = 0x2010, FIRST_LIGATURE = 0xfb00, LAST_LIGATURE = 0xfb06 };
    enum { WORD_BULLET = 0xf0b7, WORD_SQUARE_BULLET = 0xf0a7, REPLACEMENT = 0xfffd };
    g_autofree char *valid = g_utf8_make_valid(printed, -1);
    GString *word = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at), reader->characters++) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (character >= FIRST_LIGATURE && character <= LAST_LIGATURE) {
            g_autofree char *letters =
                g_utf8_normalize(at, g_utf8_next_char(at) - at, G_NORMALIZE_NFKC);
            g_string_append(word, letters);
        } else if (character == SOFT_HYPHEN || character == HYPHEN) {
            g_string_append_c(word, '-');
        } else if (character == WORD_BULLET || character == WORD_SQUARE_BULLET) {
            g_string_append(word, "•");
        } else if (type == G_UNICODE_CONTROL || type == G_UNICODE_PRIVATE_USE ||
                   character == REPLACEMENT) {
            reader->unreadable++;
        } else {
            g_string_append_unichar(word, character);
        }
    }
    return g_strstrip(g_string_free(word, FALSE));
}

static void read_line(WordBoxReader *reader, const char *line) {
    const double farthest = 1e6;
    double values[COLUMN_TEXT];
    for (int i = 0; i < COLUMN_TEXT; i++) {
        char *end;
        values[i] = g_ascii_strtod(line, &end);
        if (*end != '\t') // the header, or the rest of a word that holds a line break
            return;
        values[i] = isnan(values[i]) ? 0 : CLAMP(values[i], -farthest, farthest);
        line = end + 1;
    }
    double left = values[COLUMN_LEFT];
    double top = values[COLUMN_TOP];
    double width = MAX(values[COLUMN_WIDTH], 0);
    double height = MAX(values[COLUMN_HEIGHT], 1);
    int level = (int)values[COLUMN_LEVEL];
    if (level == LEVEL_PAGE) {
        finish_page(reader);
        PdfPage *page = g_new(PdfPage, 1);
        *page = (PdfPage){reader->pages->len + 1, MAX(width, 1), height,
                          g_ptr_array_new_with_free_func((GDestroyNotify)pdf_phrase_free),
                          g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(reader->pages, page);
    } else if (level == LEVEL_LINE && reader->pages->len) {
        drop_empty_line(reader->lines);
        g_ptr_array_add(reader->lines,
                        g_ptr_array_new_with_free_func((GDestroyNotify)pdf_phrase_free));
        reader->bytes += PHRASE_BYTES;
    } else if (level == LEVEL_WORD && reader->lines->len) {
        g_autofree char *text = plain_word(reader, line);
        reader->bytes += strlen(text) + 1;
        if (*text)
            g_ptr_array_add(reader->lines->pdata[reader->lines->len - 1],
                            pdf_phrase_new((PdfBox){left, top, left + width, top + height}, height,
                                           g_steal_pointer(&text)));
    }
}

bool word_box_reader_take(void *payload, GString *output) {
    WordBoxReader *reader = payload;
    char *line = output->str;
    for (char *end; (end = memchr(line, '\n', output->len - (gsize)(line - output->str)));
         line = end + 1) {
        *end = '\0';
        read_line(reader, line);
    }
    g_string_erase(output, 0, line - output->str);
    return reader->bytes <= LIMIT_INPUT_BYTES && reader->pages->len <= MOST_PAGES;
}

GPtrArray *word_box_reader_finish(WordBoxReader *reader) {
    finish_page(reader);
    GPtrArray *pages = reader->pages;
    g_ptr_array_unref(reader->lines);
    g_free(reader);
    return pages;
}
