// Takes running headers, running footers and page numbers out of a PDF's pages.
#pragma once

#include "read/formats/pdf/page.h"

// `pages` are PdfPage. Each text that is taken out stays once, among the asides of its first page.
void pdf_remove_running_lines(const GPtrArray *pages);
