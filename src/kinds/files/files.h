// The kind of `reckon improve`: an answer rewrites some files of a folder.
#pragma once

#include "task/task.h"

// The task of rewriting those files until the command passes, or its score is at its best.
Task *files_task_new(const TaskRegistry *registry, const char *folder, const char *const *files,
                     const char *command, GError **error);

bool files_is_task(const Task *task);

// Lets the model read that file, or the source in that folder, and not change it.
bool files_show(Task *task, const char *path, GError **error);

// Writes the answer to the user's files, if it has passed its check. That may be NULL.
bool files_write(const Task *task, const Check *check, GError **error);
