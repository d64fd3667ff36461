// The files of tasks/, compiled in.
#pragma once

// The text of a file, or NULL.
const char *builtin_text(const char *name);

// The names of those that are tasks, NULL-terminated. Free the array alone, with g_free.
const char **builtin_task_names(void);
