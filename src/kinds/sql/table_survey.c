// A row of totals would double every sum, and a footnote would be counted as a row. A row is a
// total if it is called one and a number in it is the sum of those above, from the top or from the
// last total. Some rows are taken for no data only at the table's end: sums with no label, an
// average under a total, and a lone text that is set apart or starts as a note does.
#include "kinds/sql/table_survey.h"

#include "base/pattern.h"

#include <math.h>
#include <string.h>

typedef struct {
    TableSurvey *survey;
    double (*subtotalled)[WAYS]; // each column's sum when the last total was met
    GPtrArray *tail;             // TableRecords that are no data unless data follows
    guint rows;                  // of data
    guint last_line;             // of the row before
    bool follows_total;
} Surveyor;

typedef struct {
    guint numbers; // cells with one
    guint sums;    // of those, the ones that are a sum of the cells above
} SumCount;

static bool is_near(double value, double sum) {
    return sum != 0 && fabs(value - sum) <= MAX(0.011, 1e-4 * fabs(sum));
}

static SumCount count_sums(const Surveyor *surveyor, const TableRecord *row) {
    SumCount count = {0};
    for (guint i = 0; i < surveyor->survey->width; i++) {
        const TableCell *cell = table_record_cell(row, i);
        g_autofree char *text = cell_trimmed(cell->text);
        CellReading reading;
        if (!column_read_number(text, cell->type, &reading))
            continue;
        bool is_sum = false;
        for (int way = 0; way < WAYS; way++) {
            double value = g_ascii_strtod(reading.value[way], NULL);
            double sum = surveyor->survey->profiles[i].sum[way];
            is_sum |= is_near(value, sum) || is_near(value, sum - surveyor->subtotalled[i][way]);
        }
        count.numbers++;
        count.sums += is_sum;
    }
    return count;
}

#define TOTAL                                                                             \
    "(?:(?:grand|sub|sous)[- ]?)?(?:total[est]?|totaal|sum|summ?[ae]|somme|gesamt\\p{L}*" \
    "|zwischensumme|insgesamt|razem|итого|合計|合计)"

// Among the first cells that hold anything.
static bool has_label(const TableRecord *row, Pattern *label) {
    enum { MOST_CELLS = 2, LONGEST = 60 };
    for (guint i = 0, seen = 0; i < row->cells->len && seen < MOST_CELLS; i++) {
        const TableCell *cell = table_record_cell(row, i);
        seen += cell->type != CELL_EMPTY;
        if (cell->type == CELL_TEXT && strlen(cell->text) <= LONGEST &&
            pattern_matches(label, cell->text))
            return true;
    }
    return false;
}

static bool may_be_tail(const Surveyor *surveyor, const TableRecord *row) {
    enum { FEWEST_SUMMED = 2, MOST_ROWS = 50 };
    PATTERN(statistic, "(?i)\\A\\s*(?:average|avg|mean|median|count|min|max)\\W*\\z");
    PATTERN(note, "(?i)\\A\\s*(?:\\*|©|(?:sources?|notes?|quelle)\\s*:|(?:report )?(?:generated|"
                  "exported|printed) (?:on|by|at|from)\\b|\\(\\d+ rows?\\b)");
    PATTERN(prose, "\\p{L}+\\W* +\\S*\\p{L}");
    guint filled = table_record_filled(row);
    const TableCell *first = table_record_cell(row, 0);
    if (!surveyor->rows || surveyor->survey->width < 2 || surveyor->tail->len == MOST_ROWS)
        return false;
    if (first->type == CELL_TEXT && filled == 1)
        return pattern_matches(&note, first->text) ||
               ((row->line > surveyor->last_line + 1 || surveyor->tail->len ||
                 surveyor->follows_total) &&
                pattern_matches(&prose, first->text));
    if (surveyor->follows_total && has_label(row, &statistic))
        return true;
    return first->type == CELL_EMPTY && surveyor->rows >= FEWEST_SUMMED &&
           surveyor->survey->profiles->filled == surveyor->rows &&
           count_sums(surveyor, row).sums == filled;
}

static void add_data(Surveyor *surveyor, const TableRecord *row) {
    for (guint i = 0; i < surveyor->survey->width; i++)
        column_profile_add(&surveyor->survey->profiles[i], table_record_cell(row, i), row->line);
    surveyor->rows++;
    surveyor->follows_total = false;
}

static TableRecord *copy_of(const TableRecord *row) {
    TableRecord *copy = table_record_new(row->line);
    for (guint i = 0; i < row->cells->len; i++) {
        const TableCell *cell = table_record_cell(row, i);
        table_record_add(copy, cell->text, strlen(cell->text), cell->type);
    }
    return copy;
}

// A row with no number, under nothing but the word "Total", has formulas that were never worked
// out.
static bool is_total(Surveyor *surveyor, const TableRecord *row) {
    PATTERN(label, "(?i)\\A\\s*" TOTAL "(?:\\z|[\\s:(])|\\s" TOTAL "\\W*\\z");
    PATTERN(bare_label, "(?i)\\A\\s*" TOTAL "\\W*\\z");
    if (!surveyor->rows || !has_label(row, &label))
        return false;
    SumCount count = count_sums(surveyor, row);
    bool is_bare = has_label(row, &bare_label);
    guint filled = table_record_filled(row);
    if (count.sums && (is_bare || (surveyor->rows > 1 && filled <= count.numbers + 1)))
        return true;
    if (is_bare && filled == 1 && surveyor->survey->width > 1)
        return true;
    if (is_bare && count.numbers && !surveyor->survey->doubtful_total)
        surveyor->survey->doubtful_total = row->line;
    return false;
}

static void add_row(Surveyor *surveyor, const TableRecord *row) {
    TableSurvey *survey = surveyor->survey;
    if (is_total(surveyor, row)) {
        g_array_append_val(survey->left_out, row->line);
        for (guint i = 0; i < survey->width; i++)
            memcpy(surveyor->subtotalled[i], survey->profiles[i].sum, sizeof survey->profiles->sum);
        surveyor->follows_total = true;
    } else if (may_be_tail(surveyor, row)) {
        g_ptr_array_add(surveyor->tail, copy_of(row));
    } else {
        for (guint i = 0; i < surveyor->tail->len; i++)
            add_data(surveyor, surveyor->tail->pdata[i]);
        g_ptr_array_set_size(surveyor->tail, 0);
        add_data(surveyor, row);
    }
    surveyor->last_line = MAX(row->last_line, row->line);
}

static int compare_lines(const void *first, const void *second) {
    guint a = *(const guint *)first;
    guint b = *(const guint *)second;
    return (a > b) - (a < b);
}

bool table_survey(TableSurvey *survey, TableReader *table, GError **error) {
    guint width = table_header(table)->width;
    *survey = (TableSurvey){width, g_new0(ColumnProfile, width),
                            g_array_new(FALSE, FALSE, sizeof(guint))};
    g_autofree void *subtotalled = g_new0(double, (gsize)width *WAYS);
    g_autoptr(GPtrArray) tail = g_ptr_array_new_with_free_func((GDestroyNotify)table_record_free);
    Surveyor surveyor = {survey, subtotalled, tail};
    for (const TableRecord *row; (row = table_next(table, error));)
        add_row(&surveyor, row);
    for (guint i = 0; i < tail->len; i++)
        g_array_append_val(survey->left_out, ((TableRecord *)tail->pdata[i])->line);
    g_array_sort(survey->left_out, compare_lines);
    return !*error;
}

void table_survey_clear(TableSurvey *survey) {
    for (guint i = 0; i < survey->width; i++)
        column_profile_clear(&survey->profiles[i]);
    g_free(survey->profiles);
    g_clear_pointer(&survey->left_out, g_array_unref);
}
