// A data set: the chosen rows of a file, or rows that a task's rules make up. They are kept, or
// else handed on one at a time as they are read.
#pragma once

#include "data/columns.h"
#include "data/row_selection.h"
#include "read/answers/label.h"
#include "read/table/table_reader.h"

typedef struct {
    guint number, line;
    char *fields;     // a JSON object; as text, since there may be millions
    char *label, *id; // may be NULL
    LabelForm label_form;
} Row;

// A row that is handed on. All of it is lent for the call.
typedef struct {
    guint number, line;
    json_t *cells;       // an object with all of its columns, as the file has them
    json_t *fields;      // an object with the task's input; NULL with a fault
    const GError *fault; // why it is no input to the task, or NULL
    bool is_total;       // it adds up rows of the table above it
} StreamedRow;

typedef struct {
    bool (*take)(const StreamedRow *row, void *payload); // returns whether to go on
    void *payload;
} RowHandler;

typedef struct {
    // What to read.
    char *name;
    char *folder; // that a path in it is relative to
    const Columns *columns;
    RowSelection selection;
    const char *format, *sheet; // NULL to find them out
    RowHandler handler;         // zeros to keep the rows

    // Where it is read from.
    char *text;         // that stands in for the file, or NULL
    int descriptor;     // of a file of text, or -1
    TextStream *stream; // of either
    Workbook *workbook; // in place of those

    // What was found.
    guint count;       // of all rows, chosen or not
    guint header_line; // of a table with text above that; else 0
    json_t *headings;  // of a table: each key of a row's cells, to the name that its header gives
    bool has_labels;
    bool is_delimited;   // it is CSV or TSV
    bool has_semicolons; // between its cells, as where a comma is the decimal mark
    GArray *rows;        // Row
    json_t *cells;       // of the row that is about to be handed on, or NULL
    bool is_total;       // that row is one
} Data;

Data *data_new(const char *name, const Columns *columns, const RowSelection *selection);
void data_free(Data *data);

// Opens the file of that name, or with "-" standard input. `text`, unless it is NULL, is UTF-8 and
// stands in for the file.
bool data_open(Data *data, const char *text, GError **error);

// Reads all rows, from the first. Where the handler stops it, it returns false with no error.
bool data_read(Data *data, GError **error);

// `recipe` is COUNT[,size=N][,seed=N].
bool data_generate(Data *data, const char *recipe, GError **error);

const char *data_title(const Data *data);

// Puts "FILE:LINE: " before the error, and returns false.
bool data_locate(const Data *data, guint line, GError **error);

// For the readers of each format. Each that adds a row returns whether to go on.

// Takes the object that the next row's handler is to get.
void data_set_cells(Data *data, json_t *cells);
bool data_add_row(Data *data, const Layout *layout, const json_t *cells, guint line,
                  GError **error);
// The error says why a row is no input. That ends the reading, unless a handler takes the rows.
bool data_refuse_row(Data *data, guint line, GError **error);
// Fails when there is no row to run.
bool data_check_count(const Data *data, GError **error);

// `start` is the start of the text.
bool data_is_json(const char *start);
bool data_is_table(const Data *data, const char *start);
bool data_read_json(Data *data, GError **error);
bool data_read_table(Data *data, GError **error);
// With `may_wrap`, it is all that the file holds, and the rows may be a list inside it.
bool data_add_object(Data *data, json_t *object, guint line, bool may_wrap, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Data, data_free)
