// Reads a request to the Responses API.
#pragma once

#include "server/translation.h"

// Each of the translation's `tool_origins` has the `type`, the `name` and any `namespace` that the
// client gave the tool.
bool responses_translate(ChatTranslation *translation, Rejection *rejection);
