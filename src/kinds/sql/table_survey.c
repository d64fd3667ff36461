// A row of totals would double every sum, and a footnote would be counted as a row. Some rows are
// taken for no data only at the table's end: sums with no label, an average under a total, and a
// lone text that is set apart or starts as a note does.
#include "kinds/sql/table_survey.h"

#include "base/pattern.h"

#include <string.h>

typedef struct {
    TableSurvey *survey;
    RunningTotals *totals;
    GPtrArray *tail; // TableRecords that are no data unless data follows
    guint last_line; // of the row before
    bool follows_total;
} Surveyor;

static bool may_be_tail(const Surveyor *surveyor, const TableRecord *row, RowRole role) {
    enum { MOST_ROWS = 50 };
    PATTERN(statistic, "(?i)\\A\\s*(?:average|avg|mean|median|count|min|max)\\W*\\z");
    PATTERN(note, "(?i)\\A\\s*(?:\\*|©|(?:sources?|notes?|quelle)\\s*:|(?:report )?(?:generated|"
                  "exported|printed) (?:on|by|at|from)\\b|\\(\\d+ rows?\\b)");
    PATTERN(prose, "\\p{L}+\\W* +\\S*\\p{L}");
    guint filled = table_record_filled(row);
    const TableCell *first = table_record_cell(row, 0);
    if (!surveyor->totals->rows || surveyor->survey->width < 2 || surveyor->tail->len == MOST_ROWS)
        return false;
    if (first->type == CELL_TEXT && filled == 1)
        return pattern_matches(&note, first->text) ||
               ((row->line > surveyor->last_line + 1 || surveyor->tail->len ||
                 surveyor->follows_total) &&
                pattern_matches(&prose, first->text));
    if (surveyor->follows_total && row_has_label(row, &statistic))
        return true;
    return role == ROW_BARE_SUMS && surveyor->survey->profiles->filled == surveyor->totals->rows;
}

static void add_data(Surveyor *surveyor, const TableRecord *row) {
    for (guint i = 0; i < surveyor->survey->width; i++)
        column_profile_add(&surveyor->survey->profiles[i], &surveyor->totals->sums[i],
                           table_record_cell(row, i), row->line);
    surveyor->totals->rows++;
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

static void add_row(Surveyor *surveyor, const TableRecord *row) {
    TableSurvey *survey = surveyor->survey;
    RowRole role = running_totals_meet(surveyor->totals, row);
    if (role == ROW_FALSE_TOTAL && !survey->doubtful_total)
        survey->doubtful_total = row->line;
    if (role == ROW_TOTAL) {
        g_array_append_val(survey->left_out, row->line);
        surveyor->follows_total = true;
    } else if (may_be_tail(surveyor, row, role)) {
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
    g_auto(RunningTotals) totals = running_totals_new(width);
    g_autoptr(GPtrArray) tail = g_ptr_array_new_with_free_func((GDestroyNotify)table_record_free);
    Surveyor surveyor = {survey, &totals, tail};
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
