// Small changes to a line of code, of the kinds that mend slips: another operator, constant or
// name, swapped operands, and a term more or less. They need no parser, so some do not compile.
#pragma once

#include <glib.h>

// The changed lines, each once and the likeliest first. `surroundings` is the code round the line,
// whose names may take the place of the line's own.
GPtrArray *mutations_of(const char *file_name, const char *line, const char *surroundings);
