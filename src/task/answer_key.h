// A task's `answer`, where it is a mapping: {regex: PATTERN} or {schema: ...}.
#pragma once

#include "task/task.h"

// A schema's file is relative to `folder`.
bool task_read_answer_map(Task *task, const Yaml *map, const char *folder, GError **error);
