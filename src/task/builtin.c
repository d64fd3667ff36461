#include "task/builtin.h"

#include <glib.h>
#include <string.h>

const char *builtin_text(const char *name) {
    for (const BuiltinFile *file = builtin_files; file->name; file++)
        if (g_ascii_strcasecmp(file->name, name) == 0)
            return file->text;
    return NULL;
}

const char **builtin_task_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const BuiltinFile *file = builtin_files; file->name; file++)
        if (!strchr(file->name, '/'))
            g_ptr_array_add(names, (char *)file->name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}
