// Puts the text of a PDF's page in reading order, where it is set in columns.
#pragma once

#include "read/formats/pdf/page.h"

// Rows that are read from the top down: a column, or what lies above or below the columns.
typedef struct {
    GPtrArray *rows; // PdfRow; there is at least one
    bool is_column;
} PdfRegion;

// A GArray of PdfRegion, in reading order. `usual_edge` is where a later column of the document
// last began, or 0; it is updated.
GArray *pdf_regions_new(const PdfPage *page, double *usual_edge);
