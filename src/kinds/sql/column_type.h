// Infers a column's type from all of its cells.
#pragma once

#include "kinds/sql/date_span.h"
#include "read/table/totals.h"

// What the user says of cells that can be read two ways: a way, or UNSETTLED.
typedef struct {
    int decimal_mark, date_order;
    bool has_year_first; // in each column that can be read so
    bool flips_guesses;  // what nothing settles is read the less likely way
} CellNotation;

// A cell that a message can point to.
typedef struct {
    char *text; // NULL where there is none
    guint line;
} CellExample;

// What the cells of one sort, numbers or dates, say of the way to read them.
typedef struct {
    guint count;
    guint only[WAYS];    // cells that can be read just that way
    CellExample twofold; // the first that gives two values
} WayEvidence;

// What was seen of a column. It starts as zeros.
typedef struct {
    guint filled;        // cells that are no placeholder
    guint figures;       // of those, the ones that start with a digit
    size_t first_length; // of the first, in bytes
    bool lengths_differ; // so that figures do not sort as text does
    WayEvidence numbers, dates;
    guint codes;               // numbers that are better kept as text
    guint longest;             // of the numbers, in bytes
    guint bare;                // numbers with no unit
    guint whole;               // numbers that are whole either way
    guint words;               // other cells, with no digit
    guint spaced;              // other cells, with a digit and with more than a name may have
    bool has_fraction[WAYS];   // some number has one, when the column is read that way
    bool has_leading_zero;     // some code has one
    bool has_needless_zero;    // a twofold number ends in a zero
    bool has_time;             // some date has one
    CellReading first_unit;    // the first number with a unit
    bool has_other_unit;       // a later number has another
    CellExample word, garbled; // the first other cell without a digit, and with one
    DateSpan year_first;       // of its dates read so, up to the first that cannot be
    DateSpan year_last[WAYS];  // of the same cells
    CellExample short_year;    // the first of those whose year has two digits
} ColumnProfile;

typedef enum { COLUMN_TEXT, COLUMN_INTEGER, COLUMN_REAL, COLUMN_DATE } ColumnType;

// What a query cannot do with a column and still be trusted. Each includes those before it.
typedef enum { BARS_NOTHING, BARS_ARITHMETIC, BARS_COMPARING, BARS_SORTING } ColumnBar;

// How a column is stored. Each text may be NULL, and those for the user continue "the column X".
typedef struct {
    ColumnType type;
    int way;                // in which twofold cells are read
    bool has_year_first;    // in dates such as "24/03/15"
    bool has_notes;         // a further column keeps each cell's unit, or its word
    bool mixes_units;       // so its numbers cannot be added without that column
    guint code_width;       // if it holds codes of digits, the length of the longest; else 0
    bool has_leading_zeros; // some of those codes do
    bool holds_only_words;  // no cell has a digit, and some are filled
    ColumnBar bar;
    char *remark;     // for the model
    char *warning;    // for the user, when a query uses it
    char *doubt;      // for the user, when the answer depends on a reading that is a guess
    char *bar_reason; // for the user, when a query does what is barred
} ColumnPlan;

// A number goes into `sum` too.
void column_profile_add(ColumnProfile *profile, ColumnSum *sum, const TableCell *cell, guint line);
void column_profile_clear(ColumnProfile *profile);

// Fills a plan for each of a table's columns. `separator` is its file's, or 0.
void column_plans_make(const ColumnProfile *profiles, char *const *names, char separator,
                       CellNotation notation, ColumnPlan *plans);
void column_plan_clear(ColumnPlan *plan);

// The value that is stored, as text, or NULL. `note` is set to what the further column gets.
char *column_plan_convert(const ColumnPlan *plan, const TableCell *cell, char **note);
