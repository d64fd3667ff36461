// Some of one field's text, how a prompt shows it, and how it is cut to fit one.
#pragma once

#include "read/documents/token_split.h"
#include "task/input_text.h"

// All but `range` and `passages` is of the whole field. Everything is lent by its Scopes.
typedef struct {
    const char *field, *text;
    Range range;
    bool is_list; // its brackets are outside every range, and go round each slice
    GArray *tables;
    GPtrArray *texts;   // InputText
    GArray *text_ends;  // gsize; NULL unless it holds several texts
    Headings *headings; // NULL unless the graph needs the layout
    GStrv file_names;   // of `texts`, as prompts show them; NULL where they show none
    // Range, in order and with gaps between them: all that it has of `range`. NULL if it has no
    // gap.
    const GArray *passages;
} Slice;

char *slice_copy(Slice slice, Range range);

// A new GArray of Range: its passages, or its range alone.
GArray *slice_ranges(Slice slice);

// By estimate, and without its leads.
guint slice_tokens(Slice slice);

// The ranges of its parts, which may span its gaps. This fills in what `how` says of the text.
GArray *slice_cut_by_tokens(Slice slice, TokenSplit how);

// The names of these InputTexts' files, less the folders that all of them are in. NULL unless each
// came from a file.
GStrv file_names_to_show(const GPtrArray *texts);

// The lines that a part which starts there is given first: its file's name, its headings and its
// table's header.
char *slice_lead(Slice slice, gsize position);

// Its text for a prompt. Each file and each passage comes under its lead.
char *slice_show(Slice slice);
