// A summary as a list of points, so that code can check, drop and source each by itself.
#pragma once

#include "read/summary/summary_request.h"

typedef enum {
    POINT_SENTENCE,
    POINT_BULLET,
    POINT_NUMBERED,
    POINT_ROW,    // of a table
    POINT_HEADER, // a table's header or the rule under it, which claims nothing
} PointKind;

typedef struct {
    char *text; // one line, with no list marker
    PointKind kind;
    bool starts_paragraph;
} Point;

// An empty GPtrArray that owns its Points.
GPtrArray *points_new(void);

// The points of a reply in the form that `length` asks for, without its greeting, its headings
// and its remarks on itself.
GPtrArray *points_read(const char *reply, const SummaryLength *length);

// Starts that many paragraphs, as far as there are points. They keep their own if those are right.
void points_make_paragraphs(GPtrArray *points, guint paragraphs);

char *points_text(const GPtrArray *points);
