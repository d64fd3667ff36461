// Writes the pages of a PDF as headings, paragraphs, lists and tables.
#pragma once

#include "read/formats/conversion.h"

// `pages` are PdfPage, without their running lines.
Conversion pdf_pages_to_text(const GPtrArray *pages, gint64 deadline);
