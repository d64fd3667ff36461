// What a request's searches have come to, in the terms of a chat completion.
#pragma once

#include "server/chat_request.h"

// Whether the client must get an error in place of the run's result. `error` may be NULL.
bool run_failed(const reckon_run *run, const reckon_error *error, Rejection *rejection);

// What the status means, in a sentence.
const char *run_verdict(const reckon_result *result);

// {index, message, finish_reason, reckon}
json_t *chat_choice(const Chat *chat, guint index);
// Of all of its searches.
json_t *chat_usage(const Chat *chat);

// What is left of a text, which may be NULL, once its start has been sent.
const char *unsent_part(const char *text, const GString *sent);
