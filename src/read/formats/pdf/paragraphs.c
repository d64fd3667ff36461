// A PDF has only lines. A line goes on with the paragraph above if that one's last line was full,
// even from another column or page, and a table goes on where the next page starts with as many
// columns. Footnotes and other asides wait until that paragraph or table has ended.
#include "read/formats/pdf/paragraphs.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "read/formats/markdown_table.h"
#include "read/formats/pdf/columns.h"
#include "read/formats/pdf/table_cells.h"

#include <math.h>
#include <string.h>

enum { LONGEST_HEADING = 150 }; // in bytes

// Font sizes, in those of the body.
#define HEADING_SIZE 1.15
#define FOOTNOTE_SIZE 0.93

#define WIDEST_LINE_GAP 1.6 // in font sizes, where lines are spaced double

typedef struct {
    char *text;
    guint page;
} PdfAside;

// The last line that was written.
typedef struct {
    bool is_open;  // its paragraph has not been ended
    guint heading; // its level, or 0
    double size;
    double indent; // from the side of its region at which lines start
    double room;   // from its end to the other side
    bool is_wide;  // enough so to be a line of prose
} LastLine;

typedef struct {
    GString *text;
    GArray *pages; // PageStart
    GHashTable *words;
    double body_size;
    const PdfPage *page;
    LastLine last;
    GPtrArray *table;    // GStrv: the rows of the table that is still open
    GArray *table_pages; // guint: the page of each
    GArray *asides;      // PdfAside: those that wait
} PdfWriter;

static int by_number(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The size in which the most text is set.
static double find_body_size(const GPtrArray *pages) {
    enum { STEPS_IN_A_POINT = 4, STEPS = 400 };
    gsize bytes[STEPS] = {0};
    for (guint i = 0; i < pages->len; i++) {
        const GPtrArray *phrases = ((PdfPage *)pages->pdata[i])->phrases;
        for (guint j = 0; j < phrases->len; j++) {
            const PdfPhrase *phrase = phrases->pdata[j];
            bytes[MIN(lround(phrase->size * STEPS_IN_A_POINT), STEPS - 1)] += strlen(phrase->text);
        }
    }
    int most = STEPS_IN_A_POINT;
    for (int i = most; i < STEPS; i++)
        most = bytes[i] > bytes[most] ? i : most;
    return (double)most / STEPS_IN_A_POINT;
}

// What is written from here on is on that page.
static void mark_page(PdfWriter *writer, guint number) {
    GArray *pages = writer->pages;
    if (!pages->len || g_array_index(pages, PageStart, pages->len - 1).number != number)
        g_array_append_val(pages, ((PageStart){writer->text->len, number}));
}

// A shell's prompt or a comment must not pass for a heading.
static void write_line(PdfWriter *writer, const char *gap, const char *line, guint page) {
    g_string_append(writer->text, writer->text->len ? gap : "");
    mark_page(writer, page);
    g_string_append_printf(writer->text, "%s%s", *line == '#' ? "\\" : "", line);
}

// Ends the open paragraph or table, and writes what has waited for that.
static void end_block(PdfWriter *writer) {
    g_auto(GStrv) lines = writer->table->len ? markdown_table_lines(writer->table, false) : NULL;
    for (guint i = 0; lines && lines[i]; i++)
        write_line(writer, i ? "\n" : "\n\n", lines[i],
                   g_array_index(writer->table_pages, guint, i));
    g_ptr_array_set_size(writer->table, 0);
    g_array_set_size(writer->table_pages, 0);
    for (guint i = 0; i < writer->asides->len; i++) {
        PdfAside *aside = &g_array_index(writer->asides, PdfAside, i);
        write_line(writer, "\n\n", aside->text, aside->page);
        g_free(aside->text);
    }
    g_array_set_size(writer->asides, 0);
    writer->last.is_open = false;
}

// Takes the text.
static void add_aside(PdfWriter *writer, char *text) {
    g_array_append_val(writer->asides, ((PdfAside){text, writer->page->number}));
}

// Returns how many of the lines it has taken as a table.
static guint add_table(PdfWriter *writer, PdfRow *const *lines, guint count, bool starts_region) {
    guint length = pdf_table_length(lines, count);
    bool may_go_on = starts_region && writer->table->len;
    if (length < (may_go_on ? 1 : 2))
        return 0;
    g_autoptr(GPtrArray) rows = pdf_table_cells(lines, length, writer->words);
    char **first = rows->pdata[0];
    char **header = may_go_on ? writer->table->pdata[0] : NULL;
    bool repeats_header = header && markdown_table_may_be_header(first) &&
                          g_strv_equal((const char *const *)first, (const char *const *)header);
    bool goes_on = repeats_header || (header && g_strv_length(first) == g_strv_length(header) &&
                                      !markdown_table_shows_header(rows));
    if (!goes_on && (length == 1 || !first[1]))
        return 0;
    if (!goes_on)
        end_block(writer);
    for (guint i = repeats_header; i < rows->len; i++) {
        g_ptr_array_add(writer->table, g_strdupv(rows->pdata[i]));
        g_array_append_val(writer->table_pages, writer->page->number);
    }
    return length;
}

// A section's number gives the level, and else the size does. It is 0 for a line of text.
static guint heading_level(const PdfWriter *writer, const PdfRow *row, const char *text) {
    PATTERN(words, "\\pL{2}.*(?<![.,;])$");
    PATTERN(section, "^(?:\\d+|[A-Z])((?:\\.\\d+)+)\\.? ");
    double size = row->size / writer->body_size;
    if (size < HEADING_SIZE || strlen(text) > LONGEST_HEADING || !pattern_matches(&words, text) ||
        pdf_starts_list_item(text) > g_ascii_isdigit(*text))
        return 0;
    g_autofree char *subsections = pattern_first(&section, text, 1);
    guint level = 1;
    for (const char *at = subsections; at && *at; at++)
        level += *at == '.';
    return subsections ? MIN(level, 6) : size >= 1.55 ? 1 : size >= 1.3 ? 2 : 3;
}

static bool ends_sentence(const GString *text) {
    PATTERN(stop, "[.!?:。！？।؟][\"”’)]?$");
    const char *end = text->str + text->len;
    for (int i = 0; i < 2 && end > text->str; i++)
        end = g_utf8_prev_char(end);
    return pattern_matches(&stop, end);
}

// Where a line stands in its region.
typedef struct {
    LastLine line;
    double first_word; // about how wide that is
    bool is_first;     // in its region
    double gap;        // under the line above, in font sizes
    bool is_close;     // that is no more than the usual gap
} LinePlace;

static bool continues_paragraph(const PdfWriter *writer, const LinePlace *place, const char *text) {
    const LastLine *last = &writer->last;
    const LastLine *line = &place->line;
    bool is_lower = pdf_starts_in_lower_case(text);
    bool is_full = last->room < place->first_word + last->size;
    bool runs_on = is_lower && is_full && last->is_wide && place->gap < WIDEST_LINE_GAP &&
                   !ends_sentence(writer->text);
    if (!last->is_open || !(place->is_first || place->is_close || runs_on) ||
        fabs(line->size - last->size) > 0.25 * last->size)
        return false;
    if (last->heading || line->heading)
        return last->heading && line->heading && !place->is_first && !g_ascii_isdigit(*text) &&
               fabs(line->size - last->size) < 0.02 * last->size;
    if (pdf_starts_list_item(text) || strstr(text, PDF_LEADER))
        return false;
    if (ends_sentence(writer->text))
        return !place->is_first && is_full && last->is_wide &&
               line->indent < last->indent + 0.5 * line->size;
    if (is_lower && g_str_has_suffix(writer->text->str + writer->text->len - 1, "-"))
        return true;
    // A quotation or an abstract is narrower than its region.
    return last->is_wide ? is_full || is_lower : is_full && is_lower;
}

static void add_line(PdfWriter *writer, const PdfRow *row, LinePlace place) {

    g_autofree char *text = pdf_row_text(row);

    place.line.heading = heading_level(writer, row, text);
    bool is_wide_script = g_unichar_iswide(g_utf8_get_char(text));
    place.first_word =
        is_wide_script ? row->size
                       : pdf_width(row->box) * (double)strcspn(text, " ") / (double)strlen(text);
    if (continues_paragraph(writer, &place, text)) {
        pdf_append_line(writer->text, text, writer->words);
        g_string_truncate(writer->text, writer->text->len - strlen(text));
        mark_page(writer, writer->page->number);
        g_string_append(writer->text, text);
    } else if (writer->last.is_open && place.is_close && !writer->last.heading &&
               !place.line.heading && !writer->asides->len &&
               !(ends_sentence(writer->text) && place.line.indent > writer->last.indent + 1 &&
                 !pdf_starts_list_item(text))) {
        write_line(writer, "\n", text, writer->page->number);
    } else {
        end_block(writer);
        write_line(writer, "\n\n", place.line.heading ? "" : text, writer->page->number);
        if (place.line.heading)
            g_string_append_printf(writer->text, "%.*s %s", (int)place.line.heading, "######",
                                   text);
    }
    writer->last = place.line;
}

static bool starts_footnote(const PdfRow *row) {
    PATTERN(mark, "^(?:\\d{1,3}|[*†‡§¹²³⁴⁵⁶⁷⁸⁹]+)(?: ?[^\\d\\s.,]|$)");
    return row->cells->len <= 2 && pattern_matches(&mark, pdf_cell(row, 0)->text) &&
           !cell_is_figure(pdf_cell(row, row->cells->len - 1)->text);
}

// The first of the small rows that end a region low on its page; or the count of its rows.
static guint find_footnotes(const PdfWriter *writer, const GPtrArray *rows) {
    guint first = rows->len;
    for (guint i = rows->len; i-- > 1;) {
        const PdfRow *row = rows->pdata[i];
        if (row->size > FOOTNOTE_SIZE * writer->body_size ||
            row->box.top < writer->page->height / 2)
            break;
        if (starts_footnote(row) && pdf_row_gap(rows->pdata[i - 1], row) > 0.5)
            first = i;
    }
    return first;
}

static void add_footnotes(PdfWriter *writer, const GPtrArray *rows, guint first) {
    for (guint i = first; i < rows->len;) {
        GString *note = g_string_new(NULL);
        do {
            g_autofree char *line = pdf_row_text(rows->pdata[i++]);
            pdf_append_line(note, line, writer->words);
        } while (i < rows->len && !starts_footnote(rows->pdata[i]));
        add_aside(writer, g_string_free(note, FALSE));
    }
}

// The widest gap that still lies within a paragraph.
static double find_line_gap(const GPtrArray *rows) {
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 1; i < rows->len; i++)
        if (pdf_starts_in_lower_case(pdf_cell(rows->pdata[i], 0)->text))
            g_array_append_val(gaps, (double){pdf_row_gap(rows->pdata[i - 1], rows->pdata[i])});
    g_array_sort(gaps, by_number);
    double usual = gaps->len ? g_array_index(gaps, double, (gaps->len - 1) / 3) : 0.3;
    return CLAMP(usual, 0, WIDEST_LINE_GAP) + 0.25;
}

// The sides of the region's text. One line in ten may stand out beyond them.
static PdfBox find_sides(const GPtrArray *rows) {
    g_autoptr(GArray) rights = g_array_new(FALSE, FALSE, sizeof(double));
    PdfBox sides = ((PdfRow *)rows->pdata[0])->box;
    for (guint i = 0; i < rows->len; i++) {
        sides = pdf_box_around(sides, ((PdfRow *)rows->pdata[i])->box);
        g_array_append_val(rights, ((PdfRow *)rows->pdata[i])->box.right);
    }
    g_array_sort(rights, by_number);
    sides.right = g_array_index(rights, double, rights->len * 9 / 10);
    return sides;
}

static void add_region(PdfWriter *writer, const PdfRegion *region) {
    PdfRow *const *rows = (PdfRow **)region->rows->pdata;
    guint end = find_footnotes(writer, region->rows);
    double line_gap = find_line_gap(region->rows);
    PdfBox sides = find_sides(region->rows);
    double wide = region->is_column ? 0.7 * pdf_width(sides) : 0.55 * writer->page->width;
    for (guint i = 0, taken; i < end; i += MAX(taken, 1)) {
        if ((taken = add_table(writer, rows + i, end - i, !i)))
            continue;
        const PdfRow *row = rows[i];
        bool is_turned = pdf_is_right_to_left(pdf_cell(row, 0)->text);
        double left = row->box.left - sides.left;
        double right = sides.right - row->box.right;
        LastLine line = {.is_open = true,
                         .size = row->size,
                         .indent = is_turned ? right : left,
                         .room = is_turned ? left : right,
                         .is_wide = pdf_width(row->box) > wide};
        double gap = i ? pdf_row_gap(rows[i - 1], row) : INFINITY;
        add_line(writer, row,
                 (LinePlace){line, .is_first = !i, .gap = gap, .is_close = gap <= line_gap});
    }
    add_footnotes(writer, region->rows, end);
}

Conversion pdf_pages_to_text(const GPtrArray *pages, gint64 deadline) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(PageStart));
    g_autoptr(GHashTable) words = pdf_words_new(pages);
    g_autoptr(GPtrArray) table = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GArray) table_pages = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) asides = g_array_new(FALSE, FALSE, sizeof(PdfAside));
    PdfWriter writer = {text,
                        starts,
                        words,
                        find_body_size(pages),
                        .table = table,
                        .table_pages = table_pages,
                        .asides = asides};
    double usual_edge = 0;
    guint done = 0;
    for (; done < pages->len && g_get_monotonic_time() < deadline; done++) {
        writer.page = pages->pdata[done];
        for (guint i = 0; i < writer.page->asides->len; i++)
            add_aside(&writer, g_strdup(writer.page->asides->pdata[i]));
        g_autoptr(GArray) regions = pdf_regions_new(writer.page, &usual_edge);
        for (guint i = 0; i < regions->len; i++)
            add_region(&writer, &g_array_index(regions, PdfRegion, i));
    }
    end_block(&writer);
    if (done < pages->len)
        return conversion_too_slow();
    if (text->len > LIMIT_INPUT_BYTES)
        return conversion_too_large();
    return (Conversion){g_string_free(g_steal_pointer(&text), FALSE), g_steal_pointer(&starts)};
}
