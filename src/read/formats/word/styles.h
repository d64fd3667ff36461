// The styles and the lists of a Word document, which say what is a heading and how it is numbered.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { WORD_UNSET = -1 };

// Each member may be WORD_UNSET, and then comes from the style.
typedef struct {
    int heading; // its level from 1, or 0 for ordinary text
    int list;    // the id of its numbering, or 0 for none
    int depth;   // in that list, from 0
} ParagraphFormat;

#define PARAGRAPH_FORMAT_UNSET ((ParagraphFormat){WORD_UNSET, WORD_UNSET, WORD_UNSET})

// An element's attribute as a count, or WORD_UNSET.
int word_count(const char **attributes, const char *name);

// Takes from one of a paragraph's properties what it says of these.
void paragraph_format_read(ParagraphFormat *format, const char *element, const char **attributes);

typedef struct WordStyles WordStyles;

// `files` are the archive's. NULL if it is damaged.
WordStyles *word_styles_read(int archive, char *const *files);
void word_styles_free(WordStyles *styles);

// Fills in what is unset. `style` may be NULL.
ParagraphFormat word_styles_apply(const WordStyles *styles, const char *style,
                                  ParagraphFormat format);

// Counts a paragraph in its list, and gives its label, such as "-" or "4.2(a)"; or NULL.
char *word_styles_next_label(WordStyles *styles, ParagraphFormat format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordStyles, word_styles_free)
