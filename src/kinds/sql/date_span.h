// Tells from a whole column whether dates such as "24/03/15" start with the year.
#pragma once

#include "kinds/sql/cell_date.h"

// The dates that one reading of a column gives. It starts as zeros.
typedef struct {
    guint count;
    guint month_edges;   // those that are the first or the last day of a month
    guint32 first, last; // the earliest and the latest, as Julian days
} DateSpan;

// `date` is in ISO 8601. An empty one is passed over.
void date_span_add(DateSpan *span, const char *date);

// `year_first` has every date of the column, and `year_last` those that each way can read.
bool date_spans_favour_year_first(const DateSpan *year_first, const DateSpan year_last[WAYS]);
