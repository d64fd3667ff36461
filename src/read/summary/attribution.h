// Finds the sentences of a text that bear out each point of its summary.
#pragma once

#include "read/summary/points.h"

// A part of the text, and the notes that the summary has from it.
typedef struct {
    Range range;
    const char *notes;
} NotedPart;

// For each Point, a GArray of the Ranges of up to three `sentences`; it is empty if none will do.
// `sentences` has Ranges and `parts` has NotedParts, both in the order of the text.
GPtrArray *attribute_points(const GPtrArray *points, const char *text, const GArray *sentences,
                            const GArray *parts, const TextLanguage *language);
