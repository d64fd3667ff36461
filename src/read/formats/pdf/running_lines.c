// A running line is among the first or last rows of its page, and is set off from the others. It
// either holds the page's number, or stands in the margin with the same text on several pages. A
// number is the page's if it is as far from the page's place in the file as on other pages. No
// other figure may differ: "Seats 40" under two bookings is no footer if a third has "Seats 55". A
// line that states a sum to pay is never one, since invoices may well come to the same.
#include "read/formats/pdf/running_lines.h"

#include "base/pattern.h"

#include <string.h>

enum { MOST_RUNNING_ROWS = 3, LONGEST_RUNNING_LINE = 400, ENOUGH_PAGES = 3 };

// Shares of a page's height, from its top or its bottom.
#define MARGIN 0.085
#define NUMBERED_MARGIN 0.2

#define PAGE_WORD "(?:page|p\\.|seite|página|pagina|strona|sida|side|стр\\.)"

// A row at the top or the bottom of a page.
typedef struct {
    PdfPage *page;
    PdfBox box;
    bool is_top, is_in_margin, has_cells;
    char *text;
    char *wording;      // the text without its figures
    GPtrArray *numbers; // PageNumber: each that may be the page's
} EdgeRow;

typedef struct {
    char *key;  // the side of the page, and the number less the page's place in the file
    char *rest; // the row's text without it
} PageNumber;

static void page_number_free(PageNumber *number) {
    g_free(number->key);
    g_free(number->rest);
    g_free(number);
}

static void edge_row_clear(EdgeRow *row) {
    g_free(row->text);
    g_free(row->wording);
    g_ptr_array_unref(row->numbers);
}

// The text on the two sides of a page's number, without words such as "Page" and "of 12".
static char *text_around_number(const char *before, const char *after) {
    PATTERN(leading, "(?i)[\\s|·•–—(\\[-]*(?:\\b" PAGE_WORD ")?\\s*$");
    PATTERN(trailing, "(?i)^(?: *(?:of|von|de|di|sur|van|/) *\\d+)?[\\s|·•–—.)\\]-]*");
    g_autofree char *first = g_strdup(before);
    g_autofree char *second = g_strdup(after);
    pattern_replace(&leading, &first, "");
    pattern_replace(&trailing, &second, "");
    return g_strstrip(g_strdelimit(g_strconcat(first, " ", second, NULL), "\t", ' '));
}

// `cells` has a tab between two. Beside other words, a page's number has a cell of its own, or a
// mark or the word "page" before it, or ends a line in the margin. It is then not much above the
// count of pages, unlike an invoice's number.
static void find_numbers(EdgeRow *row, const char *cells, guint page_count) {
    PATTERN(digits, "(?<![\\w.,])\\d{1,5}(?![\\w,]|\\.\\d)");
    PATTERN(set_off_before, "(?i)(?:\\t|[|·•–—-] |\\b" PAGE_WORD " ?)$");
    PATTERN(set_off_after, "^(?:\\t| [|·•–—-] )");
    pattern_foreach(&digits, cells, match) {
        int from, to;
        g_match_info_fetch_pos(match, 0, &from, &to);
        g_autofree char *before = g_strndup(cells, (gsize)from);
        g_autofree char *rest = text_around_number(before, cells + to);
        gint64 number = g_ascii_strtoll(cells + from, NULL, 10);
        bool is_set_off = pattern_matches(&set_off_before, before) ||
                          (!from && pattern_matches(&set_off_after, cells + to)) ||
                          (row->is_in_margin && (!from || !cells[to]));
        if (*rest && !(is_set_off && number <= 2 * (gint64)page_count))
            continue;
        PageNumber *found = g_new(PageNumber, 1);
        *found = (PageNumber){
            g_strdup_printf("%d %" G_GINT64_FORMAT, row->is_top, number - row->page->number),
            g_steal_pointer(&rest)};
        g_ptr_array_add(row->numbers, found);
    }
}

// How far in the row is from that edge, as a share of the page's height.
static double depth_of(const PdfPage *page, const PdfRow *row, bool is_top) {
    double place = pdf_middle(row->box) / page->height;
    return is_top ? place : 1 - place;
}

// How many rows at that edge are set off from the rest.
static guint count_edge_rows(const PdfPage *page, const GPtrArray *rows, bool is_top) {
    guint count = 0;
    for (guint i = 0; i < MIN(rows->len, MOST_RUNNING_ROWS); i++) {
        guint index = is_top ? i : rows->len - 1 - i;
        double depth = depth_of(page, rows->pdata[index], is_top);
        if (depth > (count ? MARGIN : NUMBERED_MARGIN))
            break;
        if (i + 1 == rows->len ||
            pdf_row_gap(rows->pdata[index - !is_top], rows->pdata[index + is_top]) > 0.8)
            count = i + 1;
    }
    return count;
}

static void add_edge_rows(GArray *edges, PdfPage *page, guint page_count) {
    PATTERN(figure, "\\d[\\d.,]*");
    PATTERN(sum_to_pay,
            "(?i)\\b(?:(?:sub)?total|totale|totaal|due|amount|balance|paid|payable|sum|summe"
            "|(?:gesamt)?betrag|montant|importe)\\W{1,6}(?:[A-Z]{3}\\W)?\\d");
    g_autoptr(GPtrArray) rows = pdf_rows_new(page->phrases);
    for (int is_top = 1; is_top >= 0; is_top--) {
        for (guint i = 0, count = count_edge_rows(page, rows, is_top); i < count; i++) {
            const PdfRow *row = rows->pdata[is_top ? i : rows->len - count + i];
            g_autoptr(GString) cells = g_string_new(NULL);
            for (guint j = 0; j < row->cells->len; j++)
                g_string_append_printf(cells, "%s%s", j ? "\t" : "", pdf_cell(row, j)->text);
            if (cells->len > LONGEST_RUNNING_LINE || pattern_matches(&sum_to_pay, cells->str))
                continue;
            EdgeRow edge = {page,
                            row->box,
                            is_top,
                            depth_of(page, row, is_top) < MARGIN,
                            row->cells->len > 1,
                            pdf_row_text(row),
                            pdf_row_text(row),
                            g_ptr_array_new_with_free_func((GDestroyNotify)page_number_free)};
            pattern_replace(&figure, &edge.wording, "");
            // The rows of a table may be numbered too.
            if (edge.is_in_margin || count == 1)
                find_numbers(&edge, cells->str, page_count);
            g_array_append_val(edges, edge);
        }
    }
}

static guint count_of(GHashTable *counts, const char *key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

static void count_up(GHashTable *counts, char *key) {
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count_of(counts, key) + 1));
}

// The row's text without the page's number, or NULL if it has none.
static const char *without_number(const EdgeRow *row, GHashTable *numbers, guint page_count) {
    PATTERN(roman, "^(?:x{0,3}(?:ix|iv|v?i{0,3}))$");
    if (pattern_matches(&roman, row->text))
        return "";
    for (guint i = 0; i < row->numbers->len; i++) {
        const PageNumber *number = row->numbers->pdata[i];
        bool is_own_place = g_str_has_suffix(number->key, " 0") && !*number->rest;
        if (is_own_place || count_of(numbers, number->key) >= CLAMP(page_count, 2, ENOUGH_PAGES))
            return number->rest;
    }
    return NULL;
}

static void remove_row(const EdgeRow *row) {
    GPtrArray *phrases = row->page->phrases;
    for (guint i = phrases->len; i-- > 0;) {
        double middle = pdf_middle(((PdfPhrase *)phrases->pdata[i])->box);
        if (middle >= row->box.top && middle <= row->box.bottom)
            g_ptr_array_remove_index_fast(phrases, i);
    }
}

void pdf_remove_running_lines(const GPtrArray *pages) {
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(EdgeRow));
    g_array_set_clear_func(edges, (GDestroyNotify)edge_row_clear);
    for (guint i = 0; i < pages->len; i++)
        add_edge_rows(edges, pages->pdata[i], pages->len);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) wordings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < edges->len; i++) {
        const EdgeRow *row = &g_array_index(edges, EdgeRow, i);
        if (row->is_in_margin) {
            count_up(texts, row->text);
            count_up(wordings, row->wording);
        }
        for (guint j = 0; j < row->numbers->len; j++)
            count_up(numbers, ((PageNumber *)row->numbers->pdata[j])->key);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < edges->len; i++) {
        const EdgeRow *row = &g_array_index(edges, EdgeRow, i);
        const char *rest = without_number(row, numbers, pages->len);
        guint repeats = row->is_in_margin ? count_of(texts, row->text) : 0;
        if (!rest && (repeats < 2 || repeats < count_of(wordings, row->wording)))
            continue;
        bool is_first = g_hash_table_add(seen, (char *)(rest ? rest : row->text));
        if (is_first && !rest && row->has_cells) // it may be the header of a table
            continue;
        remove_row(row);
        if (is_first && (!rest || *rest))
            g_ptr_array_add(row->page->asides, g_strdup(rest ? rest : row->text));
    }
}
