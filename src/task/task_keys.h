// The meaning of each key of a task file.
#pragma once

#include "task/task.h"

// Lays one file over the task. `folder` is where its commands run.
bool task_apply_keys(Task *task, const Yaml *root, const char *folder, GError **error);
