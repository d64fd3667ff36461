// Columns are looked for at each left edge that several phrases share. A band is a stretch of the
// page in which nothing crosses the gutter before that edge. A table has such bands too, so a band
// is read as columns only if it holds prose, whose lines fill their column and run on, and if the
// paragraphs of its two sides do not begin level with each other, as the cells of a row do. Each
// side is then searched again, for a third column.
#include "read/formats/pdf/columns.h"

#include <math.h>
#include <string.h>

enum { MOST_EDGES = 8, MOST_DEPTH = 4, FEWEST_LINES = 2, MANY_LINES = 10 };

// In font sizes.
#define NARROWEST_COLUMN 6.0
#define PARAGRAPH_GAP 0.9

// One side of a band.
typedef struct {
    guint lines;
    guint running;  // lines that go on with the sentence of a full line above
    GArray *starts; // double: the heights of the lines that do not
} BandSide;

typedef struct {
    guint first, end; // among the phrases
} PhraseRange;

typedef struct {
    GArray *regions;
    double *usual_edge;
} ColumnSearch;

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int by_top(const void *a, const void *b) {
    return by_value(&(*(PdfPhrase *const *)a)->box.top, &(*(PdfPhrase *const *)b)->box.top);
}

typedef enum { SIDE_LEFT, SIDE_RIGHT, SIDE_BOTH } GutterSide;

static GPtrArray *phrases_in(const GPtrArray *phrases, PhraseRange range, double edge,
                             GutterSide side) {
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = range.first; i < range.end; i++)
        if (side == SIDE_BOTH ||
            (((PdfPhrase *)phrases->pdata[i])->box.left >= edge) == (side == SIDE_RIGHT))
            g_ptr_array_add(chosen, phrases->pdata[i]);
    return chosen;
}

// Whether it has three words, or is in a script that may have no spaces.
static bool has_words(const char *text) {
    return strchr(text, ' ') != strrchr(text, ' ') || g_unichar_iswide(g_utf8_get_char(text));
}

// Only the cell next to the gutter is looked at, as there may be more columns beyond it.
static BandSide measure_side(const GPtrArray *phrases, PhraseRange range, double edge,
                             GutterSide which) {
    g_autoptr(GPtrArray) own = phrases_in(phrases, range, edge, which);
    g_autoptr(GPtrArray) rows = pdf_rows_new(own);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < rows->len; i++) {
        const PdfRow *row = rows->pdata[i];
        PdfPhrase *cell = pdf_cell(row, which == SIDE_LEFT ? row->cells->len - 1 : 0);
        g_ptr_array_add(cells, cell);
        g_array_append_val(widths, (double){pdf_width(cell->box)});
    }
    g_array_sort(widths, by_value);
    BandSide side = {rows->len, .starts = g_array_new(FALSE, FALSE, sizeof(double))};
    for (guint i = 1; i < cells->len; i++) {
        const PdfPhrase *above = cells->pdata[i - 1];
        const PdfPhrase *line = cells->pdata[i];
        double usual = g_array_index(widths, double, widths->len * 3 / 4);
        bool is_full = pdf_width(above->box) >= MAX(0.75 * usual, NARROWEST_COLUMN * above->size);
        if (is_full && has_words(above->text) && pdf_starts_in_lower_case(line->text) &&
            line->box.top - above->box.bottom < 1.5 * line->size)
            side.running++;
        else
            g_array_append_val(side.starts, (double){pdf_middle(line->box)});
    }
    return side;
}

static void band_side_clear(BandSide *side) {
    g_array_unref(side->starts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BandSide, band_side_clear)

static bool start_level(const GArray *left, const GArray *right) {
    const double tolerance = 2;
    guint level = 0;
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        double difference = g_array_index(left, double, i) - g_array_index(right, double, j);
        level += fabs(difference) <= tolerance;
        i += difference <= tolerance;
        j += difference >= -tolerance;
    }
    return level >= 2 && level >= 0.75 * MIN(left->len, right->len);
}

static bool is_prose(const BandSide *side) {
    return side->running >= FEWEST_LINES && side->running >= 0.3 * side->lines;
}

static bool holds_columns(const GPtrArray *phrases, PhraseRange band, double edge, bool is_usual) {
    g_auto(BandSide) left = measure_side(phrases, band, edge, SIDE_LEFT);
    g_auto(BandSide) right = measure_side(phrases, band, edge, SIDE_RIGHT);
    if (!left.lines || !right.lines || (!is_prose(&left) && !is_prose(&right)))
        return false;
    guint most_running = MAX(left.running, right.running);
    if (is_usual && most_running >= MANY_LINES / 2)
        return true;
    return !start_level(left.starts, right.starts) &&
           ((left.running && right.running) || (is_prose(&left) && most_running >= MANY_LINES / 2));
}

// Whether a line on either side runs on. A few phrases, such as headings, get the benefit of doubt.
static bool may_be_prose(const GPtrArray *phrases, PhraseRange range, double edge) {
    g_auto(BandSide) left = measure_side(phrases, range, edge, SIDE_LEFT);
    g_auto(BandSide) right = measure_side(phrases, range, edge, SIDE_RIGHT);
    return left.running || right.running || left.lines < 2 || right.lines < 2;
}

// A table or a list of authors, which a blank sets off above or below the columns, is not in them.
static PhraseRange trim_band(const GPtrArray *phrases, PhraseRange band, double edge) {
    PhraseRange kept = {band.end, band.end};
    double bottom = -INFINITY;
    for (guint first = band.first, i = first; i < band.end; i++) {
        const PdfPhrase *phrase = phrases->pdata[i];
        const PdfPhrase *next = i + 1 < band.end ? phrases->pdata[i + 1] : NULL;
        bottom = MAX(bottom, phrase->box.bottom);
        if (next && next->box.top - bottom < PARAGRAPH_GAP * next->size)
            continue;
        if (may_be_prose(phrases, (PhraseRange){first, i + 1}, edge))
            kept = (PhraseRange){MIN(kept.first, first), i + 1};
        first = i + 1;
    }
    return kept;
}

static bool crosses(const PdfPhrase *phrase, double edge) {
    return phrase->box.left < edge && phrase->box.right > edge;
}

// A GArray of PhraseRange: the bands of columns at that edge.
static GArray *find_bands(const GPtrArray *phrases, double edge, bool is_usual) {
    GArray *bands = g_array_new(FALSE, FALSE, sizeof(PhraseRange));
    for (guint first = 0, end = 0; first < phrases->len; first = ++end) {
        while (end < phrases->len && !crosses(phrases->pdata[end], edge))
            end++;
        if (end - first <= 2 * FEWEST_LINES)
            continue;
        PhraseRange band = trim_band(phrases, (PhraseRange){first, end}, edge);
        if (holds_columns(phrases, band, edge, is_usual))
            g_array_append_val(bands, band);
    }
    return bands;
}

typedef struct {
    double place; // a little to the left of the phrases
    guint count;
} SharedEdge;

static int commonest_first(const void *a, const void *b) {
    return (int)((const SharedEdge *)b)->count - (int)((const SharedEdge *)a)->count;
}

// A GArray of SharedEdge. Lines that run from right to left may share only their right edge.
static GArray *find_edges(const GPtrArray *phrases) {
    const double tolerance = 1.5;
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(double));
    double leftmost = INFINITY;
    for (guint i = 0; i < phrases->len; i++) {
        const PdfPhrase *phrase = phrases->pdata[i];
        double place = pdf_is_right_to_left(phrase->text) ? phrase->box.right + 3 * tolerance
                                                          : phrase->box.left;
        g_array_append_val(places, place);
        leftmost = MIN(leftmost, phrase->box.left + NARROWEST_COLUMN * phrase->size);
    }
    g_array_sort(places, by_value);
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(SharedEdge));
    const double *all = (double *)places->data;
    for (guint first = 0, end = 0; first < places->len; first = end) {
        while (end < places->len && all[end] - all[first] < tolerance)
            end++;
        if (end - first >= FEWEST_LINES && all[first] > leftmost)
            g_array_append_val(edges, ((SharedEdge){all[first] - 2 * tolerance, end - first}));
    }
    g_array_sort(edges, commonest_first);
    return g_array_set_size(edges, MIN(edges->len, MOST_EDGES));
}

static void add_region(ColumnSearch *search, const GPtrArray *phrases, PhraseRange range,
                       bool is_column) {
    g_autoptr(GPtrArray) own = phrases_in(phrases, range, 0, SIDE_BOTH);
    if (own->len)
        g_array_append_val(search->regions, ((PdfRegion){pdf_rows_new(own), is_column}));
}

static bool is_read_from_right(const GPtrArray *phrases, PhraseRange band) {
    guint turned = 0;
    for (guint i = band.first; i < band.end; i++)
        turned += pdf_is_right_to_left(((PdfPhrase *)phrases->pdata[i])->text);
    return 2 * turned > band.end - band.first;
}

// The bands at the edge where they hold the most phrases, or NULL.
static GArray *best_bands(const ColumnSearch *search, const GPtrArray *phrases, double *edge) {
    g_autoptr(GArray) edges = find_edges(phrases);
    GArray *best = NULL;
    for (guint i = 0, most = 0; i < edges->len; i++) {
        double place = g_array_index(edges, SharedEdge, i).place;
        g_autoptr(GArray) bands = find_bands(phrases, place, fabs(place - *search->usual_edge) < 3);
        guint held = 0;
        for (guint j = 0; j < bands->len; j++)
            held += g_array_index(bands, PhraseRange, j).end -
                    g_array_index(bands, PhraseRange, j).first;
        if (held <= most)
            continue;
        most = held;
        *edge = place;
        g_clear_pointer(&best, g_array_unref);
        best = g_steal_pointer(&bands);
    }
    return best;
}

// The phrases are sorted from the top down.
static void add_regions(ColumnSearch *search, const GPtrArray *phrases, guint depth) {
    double edge = 0;
    g_autoptr(GArray) bands = depth < MOST_DEPTH ? best_bands(search, phrases, &edge) : NULL;
    guint done = 0;
    for (guint i = 0; bands && i < bands->len; i++) {
        PhraseRange band = g_array_index(bands, PhraseRange, i);
        add_region(search, phrases, (PhraseRange){done, band.first}, depth > 0);
        bool is_turned = is_read_from_right(phrases, band);
        for (int is_second = 0; is_second < 2; is_second++) {
            g_autoptr(GPtrArray) side =
                phrases_in(phrases, band, edge, is_second == is_turned ? SIDE_LEFT : SIDE_RIGHT);
            add_regions(search, side, depth + 1);
        }
        if (!depth && band.end - band.first > 3 * MANY_LINES)
            *search->usual_edge = edge;
        done = band.end;
    }
    add_region(search, phrases, (PhraseRange){done, phrases->len}, depth > 0);
}

static void region_clear(PdfRegion *region) {
    g_ptr_array_unref(region->rows);
}

GArray *pdf_regions_new(const PdfPage *page, double *usual_edge) {
    ColumnSearch search = {g_array_new(FALSE, FALSE, sizeof(PdfRegion)), usual_edge};
    g_array_set_clear_func(search.regions, (GDestroyNotify)region_clear);
    g_autoptr(GPtrArray) phrases =
        phrases_in(page->phrases, (PhraseRange){0, page->phrases->len}, 0, SIDE_BOTH);
    g_ptr_array_sort(phrases, by_top);
    add_regions(&search, phrases, 0);
    return search.regions;
}
