// How much of the model's context a request leaves for its reply.
#pragma once

#include "graphs/scheduler.h"

enum { UNKNOWN_ROOM = 1 << 24 };

// In tokens, by the model's tokenizer or else with a margin. UNKNOWN_ROOM if the context is
// unknown.
guint room_after(Search *search, const Request *request);

// A request with these bindings and none of the input's long field, for prompts that get it by
// them.
Request *request_without_text(const Job *job, PromptId prompt, const Bindings *bindings,
                              guint samples);

// As job_ask, for any prompt. The reply may have `tokens`, unless the user has set its limit, and
// no more than there is room for.
void job_ask_within(Job *job, JobStep *next, PromptId prompt, Request *request, guint tokens,
                    const char *draw);
