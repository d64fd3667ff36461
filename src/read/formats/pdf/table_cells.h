// Finds a table among the rows of a PDF's page, by the gaps that its columns leave.
#pragma once

#include "read/formats/pdf/page.h"

// How many of these rows form a table with the first, which is then counted too. It is 0 if the
// first has only one cell.
guint pdf_table_length(PdfRow *const *rows, guint count);

// A GPtrArray with a GStrv for each row of the table. A row may take several lines of the page.
GPtrArray *pdf_table_cells(PdfRow *const *lines, guint count, GHashTable *words);
