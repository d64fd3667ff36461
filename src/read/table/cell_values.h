// A workbook's stored values as text. A date is stored as a number, and only its format tells.
#pragma once

#include "read/table/record.h"

typedef struct {
    CellType type;    // CELL_NUMBER, CELL_DATE, CELL_DATE_TIME or CELL_TIME
    bool is_duration; // the hours go on past 23
    guint digits;     // a format such as "00000" pads a code with zeros to so many; else 0
} NumberFormat;

// `code` is NULL for one of the formats that are built in, which `id` then names.
NumberFormat number_format_read(guint id, const char *code);

// Adds the cell that a stored number stands for. Days count from 1900, or from 1904.
void cell_add_number(TableRecord *record, const char *stored, const NumberFormat *format,
                     bool counts_from_1904);

// Adds a date that was stored in the form of ISO 8601.
void cell_add_iso_date(TableRecord *record, const char *stored);

// Replaces each escape such as _x000D_ by its character.
void cell_unescape(GString *text);
