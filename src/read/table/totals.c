#include "read/table/totals.h"

#include <math.h>
#include <string.h>

RunningTotals running_totals_new(guint width) {
    return (RunningTotals){width, .sums = g_new0(ColumnSum, width)};
}

void running_totals_clear(RunningTotals *totals) {
    g_free(totals->sums);
}

void column_sum_add(ColumnSum *sum, const CellReading *reading) {
    for (int way = 0; way < WAYS; way++)
        sum->whole[way] += g_ascii_strtod(cell_value(reading, way), NULL);
}

void running_totals_add(RunningTotals *totals, const TableRecord *row) {
    for (guint i = 0; i < totals->width; i++) {
        const TableCell *cell = table_record_cell(row, i);
        g_autofree char *text = cell_trimmed(cell->text);
        CellReading reading;
        if (cell_read_stored_number(text, cell->type, &reading))
            column_sum_add(&totals->sums[i], &reading);
    }
    totals->rows++;
}

typedef struct {
    guint numbers; // cells with one
    guint sums;    // of those, the ones that are a sum of the cells above
} SumCount;

static bool is_near(double value, double sum) {
    return sum != 0 && fabs(value - sum) <= MAX(0.011, 1e-4 * fabs(sum));
}

static SumCount count_sums(const RunningTotals *totals, const TableRecord *row) {
    SumCount count = {0};
    for (guint i = 0; i < totals->width; i++) {
        const TableCell *cell = table_record_cell(row, i);
        g_autofree char *text = cell_trimmed(cell->text);
        CellReading reading;
        if (!cell_read_stored_number(text, cell->type, &reading))
            continue;
        bool is_sum = false;
        for (int way = 0; way < WAYS; way++) {
            double value = g_ascii_strtod(reading.value[way], NULL);
            double sum = totals->sums[i].whole[way];
            is_sum |=
                is_near(value, sum) || is_near(value, sum - totals->sums[i].at_last_total[way]);
        }
        count.numbers++;
        count.sums += is_sum;
    }
    return count;
}

#define TOTAL                                                                             \
    "(?:(?:grand|sub|sous)[- ]?)?(?:total[est]?|totaal|sum|summ?[ae]|somme|gesamt\\p{L}*" \
    "|zwischensumme|insgesamt|razem|итого|合計|合计)"

bool row_has_label(const TableRecord *row, Pattern *label) {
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

static bool holds_bare_sums(const RunningTotals *totals, const TableRecord *row) {
    enum { FEWEST_SUMMED = 2 };
    guint filled = table_record_filled(row);
    return table_record_cell(row, 0)->type == CELL_EMPTY && totals->rows >= FEWEST_SUMMED &&
           filled && count_sums(totals, row).sums == filled;
}

static bool has_any_sum(const RunningTotals *totals) {
    for (guint i = 0; i < totals->width; i++)
        if (totals->sums[i].whole[DECIMAL_POINT] != 0)
            return true;
    return false;
}

// A row with no number, under nothing but the word "Total", has formulas that were never worked
// out.
static RowRole role_of(const RunningTotals *totals, const TableRecord *row) {
    PATTERN(label, "(?i)\\A\\s*" TOTAL "(?:\\z|[\\s:(])|\\s" TOTAL "\\W*\\z");
    PATTERN(bare_label, "(?i)\\A\\s*" TOTAL "\\W*\\z");
    if (!totals->rows || !row_has_label(row, &label))
        return holds_bare_sums(totals, row) ? ROW_BARE_SUMS : ROW_DATA;
    SumCount count = count_sums(totals, row);
    bool is_bare = row_has_label(row, &bare_label);
    guint filled = table_record_filled(row);
    if (count.sums && (is_bare || (totals->rows > 1 && filled <= count.numbers + 1)))
        return ROW_TOTAL;
    if (is_bare && filled == 1 && has_any_sum(totals) && totals->width > 1)
        return ROW_TOTAL;
    return is_bare && count.numbers ? ROW_FALSE_TOTAL : ROW_DATA;
}

RowRole running_totals_meet(RunningTotals *totals, const TableRecord *row) {
    RowRole role = role_of(totals, row);
    for (guint i = 0; role == ROW_TOTAL && i < totals->width; i++)
        memcpy(totals->sums[i].at_last_total, totals->sums[i].whole, sizeof totals->sums->whole);
    return role;
}
