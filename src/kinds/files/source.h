// One text of a project's file, as lines and definitions.
#pragma once

#include "kinds/files/project.h"

typedef struct {
    char *name;
    char *scope; // the class that it is in, or NULL
    Range lines; // from 0
    bool is_function;
    bool is_container; // a class or the like, which holds other definitions
} Definition;

typedef struct {
    const ProjectFile *file;
    char *text;
    GStrv lines;         // as a model sees them, each with a Unix end
    guint count;         // of lines
    GArray *definitions; // Definition, in order of line
    GArray *open;        // Range: the lines that may change
    bool *is_test;       // for each line: it belongs to a test that the file holds
    bool *is_place;      // for each line: it is code that may change, and no test
    bool *is_code;       // for each line: neither a comment, a docstring, an import nor signs alone
} Source;

Source *source_new(const ProjectFile *file, const char *text, GError **error);
void source_free(Source *source);

char *source_text_of(const Source *source, Range lines);
// The innermost function or variable that has the line, or NULL.
const Definition *source_definition_at(const Source *source, guint line);
// What to show with a line: its function, or the nearby part of a long one. Lines that are near
// each other get the same range, so that their prompts share it.
Range source_lines_around(const Source *source, guint line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
