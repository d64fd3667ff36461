// Hands out the passages of a long text that are likeliest to answer a question, a round at a time
// and each only once. A passage is a chunk with the chunks on either side of it.
#pragma once

#include "graphs/scope.h"

enum { CHUNK_TOKENS = 150, PASSAGE_TOKENS = 3 * CHUNK_TOKENS }; // at most

typedef struct Retrieval Retrieval;

// Indexes the scope's long field, unless an index of just that text is kept beside the store.
// `store_path` is NULL where nothing may be kept.
Retrieval *retrieval_new(Scope *scope, const char *question, const char *store_path,
                         GError **error);
void retrieval_free(Retrieval *retrieval);

// The best `count` passages.
Scope *retrieval_first(Retrieval *retrieval, guint count);

// The best of the rest, until they have that many tokens; NULL when all has been handed out. With
// `hops`, some are found by what the first passages say, whose key sentences then come again.
Scope *retrieval_next(Retrieval *retrieval, guint tokens, bool hops);

// Of what has been handed out: its tokens, by estimate, and its share of the text.
guint retrieval_tokens(const Retrieval *retrieval);
double retrieval_share(const Retrieval *retrieval);

// The titles and names in the question that the text never mentions, in quotation marks and with
// commas between them; NULL if there are none.
char *retrieval_unmentioned(const Retrieval *retrieval);
