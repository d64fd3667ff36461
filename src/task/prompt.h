// Turns a task's prompt into chat messages: its system text, its examples, then the prompt.
#pragma once

#include "model/request.h"
#include "task/problem.h"

// The variables that a strategy supplies. Those left NULL are empty.
typedef struct {
    const char *steps, *state, *k, *choices, *thoughts, *draft, *feedback;
    // The reply must be a label and nothing else, so examples are cut to their last line.
    bool label_only;
} Bindings;

// Checks the variables of every prompt, and the shape of every example and shot.
bool prompts_check(const Task *task, GError **error);

bool prompt_uses(const Task *task, PromptId id, const char *variable);

// A request with the messages, and the task's reply limit and temperature.
Request *prompt_request(const Problem *problem, PromptId id, const Bindings *bindings);
