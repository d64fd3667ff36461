// Numbers as people write them in cells.
//
// Countries differ on the decimal mark. So a cell is read both ways, and the rest of its column
// settles which is meant.
#pragma once

#include "read/table/record.h"

enum { DECIMAL_POINT, DECIMAL_COMMA };
enum { WAYS = 2, UNSETTLED = -1, CELL_VALUE_BYTES = 64, CELL_UNIT_BYTES = 24 };

typedef struct {
    // By way: a number as C spells it, or a date as ISO 8601 does. Empty where it cannot be read
    // so.
    char value[WAYS][CELL_VALUE_BYTES];
    char unit[CELL_UNIT_BYTES]; // a currency, "%" or a measure; empty for none
    bool is_money;
    bool has_unit_first; // as "$5" has
    bool is_code;        // as a number it would lose something: "007", or a phone's "+4930123456"
} CellReading;

// Takes a text with no space around it, and returns whether it can be read in any way.
bool cell_read_number(const char *text, CellReading *reading);
// The same for a cell of that type: a workbook stores its numbers as C spells them.
bool cell_read_stored_number(const char *text, CellType type, CellReading *reading);

// The value by that way, or by the other if there is none.
const char *cell_value(const CellReading *reading, int way);

// The text without the white space around it, which includes no-break spaces.
char *cell_trimmed(const char *text);

// Empty, or "N/A" and its like, which mean nothing in any column.
bool cell_is_absent(const char *text);
// Also "NA", "None" or "-", which may be a value in a column of text.
bool cell_is_placeholder(const char *text);
