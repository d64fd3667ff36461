// What can be known of a run that release 0.1 or 0.2 stored. Those kept the verdict on the result,
// the status of each thought, and the last message of each prompt.
#pragma once

#include "export/checked_thought.h"

// Sets what the run's document tells of its thoughts' truth.
void early_run_infer(const json_t *document, CheckedThought *thoughts, guint count);

// If that exchange, or with NULL a chain, was sent a client's chat: its {messages, tools}. Else
// NULL.
json_t *early_run_chat(const json_t *document, const json_t *exchange);
