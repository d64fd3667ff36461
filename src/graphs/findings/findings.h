// What each answer says that it found, and where the input bears that out.
#pragma once

#include "graphs/scope.h"
#include "read/findings/finding_lines.h"
#include "read/findings/quotes.h"

typedef struct {
    const char *field;
    Range range;
} SourceRange;

typedef struct {
    char *text;      // to read its answer from
    GStrv quotes;    // as the model gave them
    GArray *sources; // SourceRange: where those were found
} Finding;

typedef struct {
    Search *search;
    GHashTable *by_thought; // to a GArray of Finding
    bool has_invented;      // some finding's quotations were not in the input
    guint unsourced_count;  // findings that were struck out for want of a source
} Findings;

Findings *findings_new(Search *search);
void findings_free(Findings *findings);

// Reads a reply's thought again, as what was found in `scope`, and sets its answer and status.
void findings_read(Findings *findings, Thought *thought, Scope *scope);
// For a thought that code has made. It takes the GArray of SourceRange.
void findings_set(Findings *findings, const Thought *thought, GArray *sources);

// Removes the thought's finding at that position. A thought that has none left has found nothing.
void findings_strike(Findings *findings, Thought *thought, guint position, const char *reason);

// A GArray of Finding, which is empty for "none". NULL for a thought that holds no answer.
const GArray *findings_of(Findings *findings, const Thought *thought);
// `findings` may be NULL.
bool thought_is_empty(Findings *findings, const Thought *thought);

// It gives quotations, and the input has none of them.
bool finding_is_invented(const Finding *finding);
// As the task reads answers, or else as text.
char *finding_answer(const Findings *findings, const Finding *finding);
// Equal for answers that agree. As text, 3.10 may be a version or a section, and is not 3.1.
char *finding_key(const AnswerReader *reader, const char *answer);

bool findings_agree(const Findings *findings, const Finding *first, const Finding *second);

// Adds the sentence of the scope that its words point to as its source, if there is one.
void finding_look_by_words(Finding *finding, Scope *scope);

GArray *sources_new(void);
// The SourceRanges as a result lists them: each once, in the order of the text. It sorts the array.
json_t *sources_to_json(const Problem *problem, GArray *all);
// One of that list as a line for the terminal: its place, and its passage.
char *source_describe(const json_t *source);
// Sets the result's `sources`, with a note for each of the first few. `answer` may be NULL.
void sources_report(Search *search, Findings *findings, const Thought *answer);

// Finds the places in a part that a reply's quotations can stand for.
typedef struct {
    Slice slice;
    QuoteIndex *index;
    char *lead;        // see slice_lead
    GHashTable *known; // a quotation to its places
    bool is_sifted;    // it is one sentence, which was shown alone
} QuoteLookup;

QuoteLookup quote_lookup_new(Slice slice, bool is_sifted);
void quote_lookup_clear(QuoteLookup *lookup);

// A GArray of Range, lent. Of a quotation of several lines, one line will do if the whole does not.
const GArray *quote_lookup_find(QuoteLookup *lookup, const char *quote);

// Whether the words stand in the lines that the part repeats.
bool quote_lookup_lead_has(const QuoteLookup *lookup, const char *words);

// "its quotation ... is not in the text", or another such reason for a reply.
char *quote_error(const char *quote, const char *what);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QuoteLookup, quote_lookup_clear)
