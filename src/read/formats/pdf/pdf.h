// Reads a PDF. pdftotext gives each word with its box, and the other files of this folder work out
// from those the columns, tables and paragraphs, which its plain text would lose.
#pragma once

#include "read/formats/conversion.h"

Conversion pdf_convert(const GString *bytes);
