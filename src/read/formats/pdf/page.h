// The text of a PDF's page as it lies there: phrases, and the rows that they form. Lengths are in
// points, from the top left corner of the page when its text is upright.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double left, top, right, bottom;
} PdfBox;

// Words on one line with no wide gap between them: a line of a column, or of a table's cell.
typedef struct {
    PdfBox box;
    double size; // the height of its main font
    char *text;
} PdfPhrase;

typedef struct {
    PdfBox box;
    double size;      // of its widest cell
    GPtrArray *cells; // PdfPhrase, from left to right, with their text in reading order
} PdfRow;

typedef struct {
    guint number; // from 1
    double width, height;
    GPtrArray *phrases; // PdfPhrase, with their characters from left to right
    // Texts that belong to no paragraph: those that run another way, and a running header's first
    // appearance.
    GPtrArray *asides;
    guint words, inner_words; // all of them, and those outside the top and bottom margins
    bool is_garbled;          // its fonts do not say which letters they draw
} PdfPage;

// A gap of more than this many font sizes is no space between words.
#define PDF_WIDE_GAP 0.8

// What stands in a row for the dots that lead to a page's number or an amount.
#define PDF_LEADER " …"

static inline double pdf_width(PdfBox box) {
    return box.right - box.left;
}

static inline double pdf_middle(PdfBox box) {
    return (box.top + box.bottom) / 2;
}

PdfBox pdf_box_around(PdfBox first, PdfBox second);

// Takes the text.
PdfPhrase *pdf_phrase_new(PdfBox box, double size, char *text);
void pdf_phrase_free(PdfPhrase *phrase);

// Adds a phrase that stands to its right.
void pdf_phrase_append(PdfPhrase *phrase, const PdfPhrase *next);

// A GPtrArray of PdfRow, from the top down. The rows hold copies.
GPtrArray *pdf_rows_new(const GPtrArray *phrases);

static inline PdfPhrase *pdf_cell(const PdfRow *row, guint index) {
    return row->cells->pdata[index];
}

// Its cells, with spaces between them.
char *pdf_row_text(const PdfRow *row);

// The blank height between two rows, in font sizes.
double pdf_row_gap(const PdfRow *above, const PdfRow *below);

// By its first letter.
bool pdf_is_right_to_left(const char *text);

// Whether it could not start a sentence, or is in a script with no capitals.
bool pdf_starts_in_lower_case(const char *text);

bool pdf_starts_list_item(const char *text);

// Appends the next line of a paragraph or a cell. `words` holds the document's
// words in lower case, and tells a compound's hyphen from one that only breaks a word.
void pdf_append_line(GString *text, const char *line, GHashTable *words);

// The words of these pages, for that.
GHashTable *pdf_words_new(const GPtrArray *pages);
