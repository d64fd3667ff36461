// What a problem asks of its summary, and in which languages the work is done.
#pragma once

#include "graphs/scope.h"
#include "read/summary/summary_request.h"

// Where a problem asks for a summary of its longest field.
typedef enum {
    ASKED_NOWHERE,
    ASKED_BESIDE_TEXT, // in another field, such as a question
    ASKED_OTHERWISE,   // in the task's description, or at the start or end of the text itself
} SummaryAsked;

SummaryAsked summary_asked(const Problem *problem);

// Whether the task's answers are free text. The second is for an operation's `check`.
bool task_takes_prose(const Task *task);
bool op_check_prose(const Op *op, const Task *task, GError **error);

typedef struct {
    SummaryRequest request;
    SummaryLength length; // of the drafts: that of the request, less room for a translation to grow
    const TextLanguage *language; // of the text, and so of all drafts; NULL if it is not known
    bool translates;              // the best draft is then put into the request's language
    double tokens_a_word;
} SummaryBrief;

// `scope` is any of the problem's.
SummaryBrief summary_brief_read(const Problem *problem, Scope *scope);
void summary_brief_clear(SummaryBrief *brief);

// The language of a long text, by samples from all over it.
const TextLanguage *language_of_document(const char *text, gsize length);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SummaryBrief, summary_brief_clear)
