#include "task/builtin.h"

#include "base/embedded.h"

#include <glib.h>
#include <string.h>

extern const EmbeddedFile task_files[];

const char *builtin_text(const char *name) {
    return embedded_text(task_files, name);
}

const char **builtin_task_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const EmbeddedFile *file = task_files; file->name; file++)
        if (!strchr(file->name, '/'))
            g_ptr_array_add(names, (char *)file->name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}
