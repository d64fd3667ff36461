// Tells the rows that add up a table from its data, as the rows go by. A row is a total if it is
// called one and a number in it is the sum of those above, from the top or from the last total.
#pragma once

#include "base/pattern.h"
#include "read/table/cell_number.h"

typedef struct {
    double whole[WAYS];         // of the column's data so far
    double at_last_total[WAYS]; // what that was when the last total was met
} ColumnSum;

typedef struct {
    guint width;
    guint rows; // of data
    ColumnSum *sums;
} RunningTotals;

typedef enum {
    ROW_DATA,
    ROW_TOTAL,
    ROW_FALSE_TOTAL, // it is called a total, but adds nothing up, so it is data
    ROW_BARE_SUMS,   // it has no label, its first cell is empty, and each other is a sum or empty
} RowRole;

RunningTotals running_totals_new(guint width);
void running_totals_clear(RunningTotals *totals);

// Call it for each row in turn. Those that count as data must then be added.
RowRole running_totals_meet(RunningTotals *totals, const TableRecord *row);
void running_totals_add(RunningTotals *totals, const TableRecord *row);

// For a caller that reads the numbers anyway, and counts the `rows` itself.
void column_sum_add(ColumnSum *sum, const CellReading *reading);

// Whether one of the row's first cells that hold anything is such a short text.
bool row_has_label(const TableRecord *row, Pattern *label);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunningTotals, running_totals_clear)
