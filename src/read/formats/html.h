// Reads a web page with libxml2. It runs no script and fetches nothing.
#pragma once

#include "read/formats/conversion.h"

Conversion html_convert(const GString *bytes);
