// Whether a reply is complete although its model would go on.
#pragma once

#include "model/request.h"

// It has closed the JSON that a schema asks for, or its first code block in the request's language.
bool answer_has_ended(const Request *request, const GString *reply);
