// Finds the pages of a PDF that show something and give no text for it, as a scan does.
#pragma once

#include "read/formats/pdf/poppler.h"

// `pages` are PdfPage. Returns the numbers of those pages, as a GArray of guint. A page that could
// not be looked at is among them, and `is_sure` is then cleared.
GArray *pdf_find_scans(const PopplerInput *input, const GPtrArray *pages, bool *is_sure);
