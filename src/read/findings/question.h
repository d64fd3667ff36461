// What a question's wording says of the answer that it wants.
#pragma once

#include "read/amounts/measures.h"

#include <glib.h>

typedef enum {
    WANTS_FACT,     // one place holds the answer
    WANTS_LIST,     // everything of a kind
    WANTS_QUANTITY, // "How many deeds?": a total, unless the text states the number
    WANTS_TOTAL,    // "How many in all?"
} WantedAnswer;

WantedAnswer question_wants(const char *question);

// Whether it asks for a fact that can be looked up, and not for work on or a view of the whole
// text.
bool question_is_lookup(const char *question);

typedef struct {
    char *words;
    bool is_title; // it stands in quotation marks
} AskedName;

// A GArray of AskedName: the titles in a question, and in an English one the other names.
GArray *question_names(const char *question);

// "How many people work at Acme?": numbers in several places may be that of different times.
bool question_asks_for_state(const char *question);

// "What is the average rent?" or "Which ship is the longest?": no one figure answers it.
bool question_compares_figures(const char *question);
// Whether a passage itself speaks of the average or the extreme that such a question asks for, as a
// rule that sets a bound does.
bool question_is_met_by(const char *question, const char *passage);

// "How many grants", but not "How many km" or "How many millions".
bool question_counts_things(const char *question);
bool question_is_about_money(const char *question);
// What turns a number into one "in thousands" or the like, if it asks for that; else NULL.
const char *question_factor(const char *question);
// The unit of that kind in "How many km" or "in hours".
Measure question_unit(const char *question, const Measure *like);

// For each text, the question's words that it holds, each worth more the fewer texts hold it.
double *word_match_scores(const char *question, const char *const *texts, guint count);
