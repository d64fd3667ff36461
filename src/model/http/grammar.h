// A request for lines from a fixed set, as a grammar in GBNF.
#pragma once

#include "model/http/dialect.h"

// Adds it to a body in OpenAI's dialect, in the fields that the service reads.
void grammar_add(json_t *body, const RequestPlan *plan);
