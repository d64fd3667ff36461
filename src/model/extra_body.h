// --extra-body: members of the user's own for each request.
#pragma once

#include "base/json.h"

// The object with sorted keys, so that its spelling changes no store key. NULL for one that is no
// JSON object, or that sets what budgets and the store rest on.
char *extra_body_read(const char *text, GError **error);

// Lays the members over `body`, and those of inner objects over theirs. A null removes its member.
// `extra` may be NULL.
void extra_body_merge(json_t *body, const char *extra);
