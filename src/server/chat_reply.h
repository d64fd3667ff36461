// A search's outcome in the shapes of OpenAI's API.
#pragma once

#include "server/chat_request.h"

// Returns whether the search failed, and then fills in the rejection. `error` may be NULL.
bool chat_failed(const Chat *chat, const reckon_error *error, Rejection *rejection);

json_t *chat_completion(const Chat *chat);

// A chunk of a stream. It takes `delta`.
json_t *chat_chunk(const Chat *chat, json_t *delta);

// The chunks that end a stream: the verdict, the answer, the finish and the usage.
json_t *chat_last_chunks(const Chat *chat);

json_t *rejection_to_json(const Rejection *rejection);
