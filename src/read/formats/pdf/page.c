#include "read/formats/pdf/page.h"

#include "base/pattern.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/ubidi.h>
#include <unicode/uchar.h>

enum { LONGEST_PHRASE = 2000 }; // in bytes; none that is longer fits a line

#define BULLET "[-–•◦▪‣●○■□*·∙➢✓]"
#define ITEM_LABEL "(?:\\d{1,3}[.)]|\\(?(?:[a-z]|[ivx]{1,4}|\\d{1,2})\\)|[a-z]\\.)"

PdfBox pdf_box_around(PdfBox first, PdfBox second) {
    return (PdfBox){MIN(first.left, second.left), MIN(first.top, second.top),
                    MAX(first.right, second.right), MAX(first.bottom, second.bottom)};
}

PdfPhrase *pdf_phrase_new(PdfBox box, double size, char *text) {
    PdfPhrase *phrase = g_new(PdfPhrase, 1);
    *phrase = (PdfPhrase){box, size, text};
    return phrase;
}

void pdf_phrase_free(PdfPhrase *phrase) {
    g_free(phrase->text);
    g_free(phrase);
}

// A raised number gets a "^", so that 40 with a footnote 1 is not 401. Nor is a footnote's own
// number joined to the word after it.
void pdf_phrase_append(PdfPhrase *phrase, const PdfPhrase *next) {
    double size = MAX(phrase->size, next->size);
    bool touches = next->box.left - phrase->box.right < 0.1 * size;
    bool is_raised = next->size < 0.9 * size &&
                     next->box.bottom < phrase->box.bottom - 0.2 * size &&
                     g_ascii_isdigit(*next->text);
    bool follows_mark = phrase->size < 0.9 * size && g_ascii_isdigit(*phrase->text);
    char *text = g_strconcat(phrase->text,
                             !touches || follows_mark ? " "
                             : is_raised              ? "^"
                                                      : "",
                             next->text, NULL);
    g_free(phrase->text);
    phrase->text = text;
    PdfBox box = pdf_box_around(phrase->box, next->box);
    // A tall symbol or a raised mark does not change the line's height.
    const PdfPhrase *main = pdf_width(next->box) > pdf_width(phrase->box) ? next : phrase;
    phrase->size = main->size;
    phrase->box = (PdfBox){box.left, main->box.top, box.right, main->box.bottom};
}

static bool runs_right_to_left(gunichar character) {
    UCharDirection direction = u_charDirection((UChar32)character);
    return direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC;
}

bool pdf_is_right_to_left(const char *text) {
    while (*text && !g_unichar_isalpha(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return runs_right_to_left(g_utf8_get_char(text));
}

// Arabic and Hebrew come in the order in which they are drawn. ICU turns them around, and leaves
// numbers and Latin words among them as they are.
static char *in_reading_order(const char *drawn) {
    glong letters = 0;
    glong turned = 0;
    for (const char *at = drawn; *at; at = g_utf8_next_char(at)) {
        letters += g_unichar_isalpha(g_utf8_get_char(at));
        turned += runs_right_to_left(g_utf8_get_char(at));
    }
    if (!turned)
        return g_strdup(drawn);
    glong length = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(drawn, -1, NULL, &length, NULL);
    g_autofree gunichar2 *ordered = g_new0(gunichar2, length + 1);
    UErrorCode status = U_ZERO_ERROR;
    UBiDi *bidi = ubidi_open();
    ubidi_setReorderingMode(bidi, UBIDI_REORDER_INVERSE_LIKE_DIRECT);
    ubidi_setPara(bidi, units, (int32_t)length, 2 * turned > letters, NULL, &status);
    ubidi_writeReordered(bidi, ordered, (int32_t)length, UBIDI_DO_MIRRORING, &status);
    ubidi_close(bidi);
    g_autofree char *text = g_utf16_to_utf8(ordered, -1, NULL, NULL, NULL);
    return U_SUCCESS(status) && text ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC)
                                     : g_strdup(drawn);
}

static int by_middle(const void *a, const void *b) {
    double first = pdf_middle((*(PdfPhrase *const *)a)->box);
    double second = pdf_middle((*(PdfPhrase *const *)b)->box);
    return (first > second) - (first < second);
}

static int by_left(const void *a, const void *b) {
    double first = (*(PdfPhrase *const *)a)->box.left;
    double second = (*(PdfPhrase *const *)b)->box.left;
    return (first > second) - (first < second);
}

// A bullet, or the number of an item or a section, belongs to the text after it however far that
// is.
static bool is_label(const char *text, guint phrases_in_row) {
    PATTERN(bullet, "^[•◦▪‣●○■□∙➢✓]$");
    PATTERN(label, "^(?:" BULLET "|" ITEM_LABEL "|\\d{1,2}(?:\\.\\d{1,2}){1,4}\\.?)$");
    return pattern_matches(phrases_in_row == 2 ? &label : &bullet, text);
}

static bool is_leader(const char *text) {
    enum { SHORTEST_LEADER = 7 };
    return strspn(text, ". ") >= SHORTEST_LEADER;
}

static void row_free(PdfRow *row) {
    g_ptr_array_unref(row->cells);
    g_free(row);
}

static PdfRow *row_new(PdfPhrase **phrases, guint count) {
    PATTERN(leader, "(?: ?\\.){5,}");
    qsort((void *)phrases, count, sizeof(PdfPhrase *), by_left);
    PdfRow *row = g_new0(PdfRow, 1);
    row->cells = g_ptr_array_new_with_free_func((GDestroyNotify)pdf_phrase_free);
    PdfPhrase *cell = NULL;
    for (guint i = 0; i < count; i++) {
        const PdfPhrase *next = phrases[i];
        bool is_near =
            cell && next->box.left - cell->box.right < PDF_WIDE_GAP * MAX(cell->size, next->size);
        bool follows_label = i == 1 && is_label(cell->text, count) &&
                             next->box.left - cell->box.right < 4 * next->size;
        if ((is_near || follows_label || (cell && is_leader(next->text))) &&
            strlen(cell->text) < LONGEST_PHRASE)
            pdf_phrase_append(cell, next);
        else
            g_ptr_array_add(row->cells,
                            cell = pdf_phrase_new(next->box, next->size, g_strdup(next->text)));
    }
    const PdfPhrase *widest = cell;
    for (guint i = 0; i < row->cells->len; i++) {
        PdfPhrase *each = pdf_cell(row, i);
        g_autofree char *drawn = each->text;
        each->text = in_reading_order(drawn);
        if (strstr(each->text, ". . .") || strstr(each->text, "....."))
            pattern_replace(&leader, &each->text, PDF_LEADER);
        widest = pdf_width(each->box) > pdf_width(widest->box) ? each : widest;
    }
    row->size = widest->size;
    row->box =
        (PdfBox){pdf_cell(row, 0)->box.left, widest->box.top, cell->box.right, widest->box.bottom};
    return row;
}

static bool share_line(const PdfPhrase *first, const PdfPhrase *second) {
    double shared =
        MIN(first->box.bottom, second->box.bottom) - MAX(first->box.top, second->box.top);
    return shared >= 0.55 * MIN(first->size, second->size);
}

GPtrArray *pdf_rows_new(const GPtrArray *phrases) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)phrases, NULL, NULL);
    g_ptr_array_sort(sorted, by_middle);
    PdfPhrase **all = (PdfPhrase **)sorted->pdata;
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    for (guint first = 0, end; first < sorted->len; first = end) {
        const PdfPhrase *widest = all[first];
        for (end = first + 1; end < sorted->len && share_line(widest, all[end]); end++)
            widest = pdf_width(all[end]->box) > pdf_width(widest->box) ? all[end] : widest;
        g_ptr_array_add(rows, row_new(all + first, end - first));
    }
    return rows;
}

char *pdf_row_text(const PdfRow *row) {
    GString *text = g_string_new(NULL);
    guint count = row->cells->len;
    bool is_turned = pdf_is_right_to_left(pdf_cell(row, count - 1)->text);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "",
                               pdf_cell(row, is_turned ? count - 1 - i : i)->text);
    return g_string_free(text, FALSE);
}

double pdf_row_gap(const PdfRow *above, const PdfRow *below) {
    return (below->box.top - above->box.bottom) / MIN(above->size, below->size);
}

bool pdf_starts_in_lower_case(const char *text) {
    gunichar first = g_utf8_get_char(text + (*text == '('));
    return g_unichar_isalpha(first) && !g_unichar_isupper(first);
}

bool pdf_starts_list_item(const char *text) {
    PATTERN(item, "^(?:" BULLET "|" ITEM_LABEL ") ");
    return pattern_matches(&item, text);
}

// The length of the letters and hyphens that the text starts with.
static gsize word_length(const char *text) {
    const char *end = text;
    while (g_unichar_isalpha(g_utf8_get_char(end)) || (*end == '-' && end > text))
        end = g_utf8_next_char(end);
    return (gsize)(end - text);
}

GHashTable *pdf_words_new(const GPtrArray *pages) {
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pages->len; i++) {
        const GPtrArray *phrases = ((PdfPage *)pages->pdata[i])->phrases;
        for (guint j = 0; j < phrases->len; j++) {
            // A line's first word may be the rest of a broken one.
            const char *at = strchrnul(((PdfPhrase *)phrases->pdata[j])->text, ' ');
            for (gsize length; *at; at = length ? at + length : g_utf8_next_char(at))
                if ((length = word_length(at)))
                    g_hash_table_add(words, g_utf8_strdown(at, (gssize)length));
        }
    }
    return words;
}

// `text` ends with a letter and a hyphen. The document's own spelling decides, and else the hyphen
// stays only between two whole words.
static bool is_compound(const GString *text, const char *line, GHashTable *words) {
    enum { SHORTEST_PART = 3, LONGEST_PART = 60 };
    const char *hyphen = text->str + text->len - 1;
    const char *start = hyphen;
    while (start > text->str && hyphen - start < LONGEST_PART &&
           (g_unichar_isalpha(g_utf8_get_char(g_utf8_prev_char(start))) || start[-1] == '-'))
        start = g_utf8_prev_char(start);
    g_autofree char *first = g_utf8_strdown(start, hyphen - start);
    g_autofree char *second = g_utf8_strdown(line, (gssize)word_length(line));
    g_autofree char *joined = g_strconcat(first, second, NULL);
    g_autofree char *compound = g_strconcat(first, "-", second, NULL);
    if (g_hash_table_contains(words, joined))
        return false;
    return g_hash_table_contains(words, compound) || strchr(first, '-') || strchr(second, '-') ||
           (strlen(first) >= SHORTEST_PART && strlen(second) >= SHORTEST_PART &&
            g_hash_table_contains(words, first) && g_hash_table_contains(words, second));
}

// A web address or a path that is broken over two lines.
static bool continues_address(const GString *text, const char *line) {
    PATTERN(open_path, "^ (?:~|\\.\\.?|/\\w+)(?:/\\S+)?/$");
    PATTERN(hidden_file, "^\\.\\w{2}");
    PATTERN(open_address, "(?:://|www\\.)(?:\\S*[./])?$");
    PATTERN(rest, "^[a-z0-9][\\w-]*[./]\\w");
    const char *space = memrchr(text->str, ' ', text->len);
    if (!space || !strchr("./", text->str[text->len - 1]))
        return false;
    if (pattern_matches(&open_address, space))
        return pattern_matches(&rest, line);
    return pattern_matches(&open_path, space) &&
           (pattern_matches(&hidden_file, line) || pattern_matches(&rest, line));
}

void pdf_append_line(GString *text, const char *line, GHashTable *words) {
    const char *last = g_utf8_find_prev_char(text->str, text->str + text->len);
    const char *before = last ? g_utf8_find_prev_char(text->str, last) : NULL;
    gunichar next = g_utf8_get_char(line);
    if (before && *last == '-' && g_unichar_isalnum(g_utf8_get_char(before))) {
        if (g_unichar_isalpha(g_utf8_get_char(before)) && g_unichar_islower(next) &&
            !is_compound(text, line, words))
            g_string_truncate(text, text->len - 1);
    } else if (last && *line && !continues_address(text, line) &&
               !(g_unichar_iswide(g_utf8_get_char(last)) && g_unichar_iswide(next) &&
                 g_unichar_get_script(next) != G_UNICODE_SCRIPT_HANGUL)) {
        g_string_append_c(text, ' ');
    }
    g_string_append(text, line);
}
