// Small changes to a line of code, of the kinds that mend slips: another operator, constant or
// name, swapped operands, and a term more or less. They need no parser, so some do not compile.
#pragma once

#include <glib.h>

// The changed lines, each once and the likeliest first. `surroundings` is the code round the line,
// whose names and strings may take the place of the line's own. From the rest of the file's `text`
// come only names that resemble them.
GPtrArray *mutations_of(const char *file_name, const char *line, const char *surroundings,
                        const char *text);
