// Reads a Word document (.docx), which is XML in a zip archive.
#pragma once

#include "read/formats/conversion.h"

Conversion word_convert(const GString *bytes);

// Says why a compound file cannot be read: Word saves a locked document as one, and saved every
// document so before 2007.
Conversion word_refuse_compound_file(const GString *bytes);
