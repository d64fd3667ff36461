// What the wording of a request for a summary asks for.
#pragma once

#include "read/summary/terms.h"

typedef enum {
    FORM_ANY, // as the model writes it
    FORM_PROSE,
    FORM_BULLETS,
    FORM_NUMBERED,
} SummaryForm;

// A count is 0 where nothing is asked of it.
typedef struct {
    SummaryForm form;
    guint words;       // about how many
    bool limits_words; // the request itself gives `words`, so they are the most
    guint least_words; // the fewest
    guint characters;  // the most
    guint points;      // items of a list, or else sentences
    guint paragraphs;
} SummaryLength;

typedef struct {
    SummaryLength length;         // `words` is always set
    const TextLanguage *language; // to answer in; NULL for one that is not known
    char *wording;                // the request, less the words that name that language
    GArray *focus;                // Term: what it says besides "summarise", a length and a language
    bool names_topic;             // it wants only what the text says about `focus`
} SummaryRequest;

// "Summarise this" or "tl;dr", but not "What does the summary table say?"
bool asks_for_summary(const char *text);

// The first or last line of a text, where that asks for a summary of the rest; else NULL.
char *summary_request_within(const char *text);

SummaryRequest summary_request_read(const char *text);
void summary_request_clear(SummaryRequest *request);
