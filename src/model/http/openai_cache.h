// Prompt caching on OpenAI and Azure. From GPT-5.6 on, a write costs extra, and by default every
// prompt is written whole, where no other prompt can match it. Explicit marks write only what
// later requests will read.
#pragma once

#include "model/http/dialect.h"

typedef struct {
    bool is_explicit; // nothing but what is marked is written
    guint marked;     // how many messages, from the first; 0 for none
} CacheMarks;

CacheMarks openai_cache_marks(const RequestPlan *plan);

// See Dialect.
char *openai_cache_key(const Endpoint *endpoint, const Request *request);
