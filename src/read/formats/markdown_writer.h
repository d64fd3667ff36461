// Builds Markdown from the elements of a web page or a Word document, as a parser meets them.
#pragma once

#include "read/formats/cell_grid.h"

typedef struct MarkdownWriter MarkdownWriter;

MarkdownWriter *markdown_new(void);
void markdown_free(MarkdownWriter *writer);

// Whether the text has passed the limit of an input. Nothing more is then kept.
bool markdown_is_overfull(const MarkdownWriter *writer);

// Ends any open table, and gives the text so far. The writer starts again from nothing.
char *markdown_take(MarkdownWriter *writer);

// A run of white space becomes one space. A `length` of -1 is up to the NUL.
void markdown_text(MarkdownWriter *writer, const char *text, gssize length);

// The same for raised text. A number gets a "^", so that 40 with a footnote 1 is not 401.
void markdown_raised_text(MarkdownWriter *writer, const char *text, gssize length);

// Text that keeps its lines and spaces, between fences.
void markdown_code(MarkdownWriter *writer, const char *code);

// Breaks take effect at the next text, and the strongest counts.
typedef enum { GAP_NONE, GAP_SPACE, GAP_LINE, GAP_PARAGRAPH } TextGap;
void markdown_gap(MarkdownWriter *writer, TextGap gap);

// The text up to the end is one line. `level` is from 1.
void markdown_start_heading(MarkdownWriter *writer, guint level);
void markdown_end_heading(MarkdownWriter *writer);

// An item of a list. `depth` is from 0, and `label` is a dash or a number.
void markdown_start_item(MarkdownWriter *writer, guint depth, const char *label);
void markdown_end_item(MarkdownWriter *writer);

// A number in the style that HTML's lists name by one of 1, a, A, i and I.
char *markdown_item_number(gint64 number, char style);

// Outside a table, rows and cells are passed over. Text between cells goes before the table.
void markdown_start_table(MarkdownWriter *writer);
void markdown_start_row(MarkdownWriter *writer);
void markdown_start_cell(MarkdownWriter *writer);
void markdown_end_cell(MarkdownWriter *writer, CellShape shape);
void markdown_end_table(MarkdownWriter *writer);
bool markdown_is_in_table(const MarkdownWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MarkdownWriter, markdown_free)
