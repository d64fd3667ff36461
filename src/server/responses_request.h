// A request to the Responses API as a chat completion's.
#pragma once

#include "server/rejection.h"

json_t *responses_translate(json_t *body, Rejection *rejection);
