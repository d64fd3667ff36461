// Dates as people write them in cells. Countries differ on whether the day or the month comes
// first, so a date is read both ways, as a number is.
#pragma once

#include "read/table/cell_number.h"

enum { DAY_FIRST, MONTH_FIRST };

// Each takes a text with no space around it, and returns whether it can be read in any way.
bool cell_read_date(const char *text, CellReading *reading);
bool cell_read_year_first(const char *text, CellReading *reading); // as "24/03/15" may be
