// Reads the prompts of a task file, and checks them with its examples and traces.
#pragma once

#include "task/task.h"

bool prompts_read(Task *task, const Yaml *map, GError **error);

// A prompt in `map` whose name no strategy and no graph uses is taken for a misspelling.
bool prompts_check_use(Task *task, const Yaml *map, GError **error);

// Checks the variables of every prompt, and the shape of every example, shot and trace.
bool prompts_check(const Task *task, GError **error);

bool yaml_to_token_limit(const Yaml *node, guint *limit, GError **error);
