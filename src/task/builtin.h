// The files of tasks/, compiled in.
#pragma once

typedef struct {
    const char *name; // the path under tasks/, without ".yaml"
    const char *text;
} BuiltinFile;

// Ends with a NULL name. The build generates it.
extern const BuiltinFile builtin_files[];

// The text of a file, or NULL.
const char *builtin_text(const char *name);

// The names of those that are tasks, NULL-terminated. Free the array alone, with g_free.
const char **builtin_task_names(void);
