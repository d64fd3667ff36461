// The parts of a file that lie between lines with RECKON-BEGIN and RECKON-END.
#pragma once

#include "read/tables.h"

// A GArray of Range, of whole lines; empty for a text with no marks. The error starts with the
// number of a line whose mark has no partner.
GArray *regions_find(const char *text, GError **error);

bool line_is_mark(const char *line);
