// The public result, as a view of the JSON document so that the two cannot disagree.
#pragma once

#include "base/json.h"
#include "reckon.h"

typedef struct {
    reckon_result result;
    reckon_usage usage;
    json_t *document;
} Result;

// Takes the document.
Result *result_new(json_t *document);
void result_free(Result *result);
