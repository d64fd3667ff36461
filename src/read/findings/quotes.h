// Reads what a part of a long input was found to hold: "Answer: none", or quotations with answers.
#pragma once

#include "read/documents/tables.h"

typedef struct {
    GStrv quotes; // may be empty
    char *text;   // what is left without them, to read the answer from
} Claim;

// A GArray of Claim with at least one. There are several only where each has its own quotation.
GArray *claims_read(const char *reply);

bool quotes_several(const char *reply);

// Whether its answer is "none", or the like.
bool claim_is_empty(const Claim *claim);
// Whether its answer says that the text does not give what the question asks.
bool claim_denies_answer(const Claim *claim, const char *question);

// A text in which to look quotations up, whatever their spacing, letter case, ligatures and
// kind of apostrophe.
typedef struct QuoteIndex QuoteIndex;
QuoteIndex *quote_index_new(const char *text, Range within);
void quote_index_free(QuoteIndex *index);

// It takes the first place after the last one that it found, if there is such a place.
bool quote_index_find(QuoteIndex *index, const char *quote, Range *found);
// A GArray of Range: every place where it stands as whole words.
GArray *quote_index_find_all(const QuoteIndex *index, const char *quote);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(QuoteIndex, quote_index_free)
