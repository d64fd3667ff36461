#include "api/internal.h"

reckon_code reckon_task_load(reckon_task **task, const char *source, reckon_error **error) {
    GError *fault = NULL;
    *task = NULL;
    g_autoptr(Task) loaded = task_load(source, &fault);
    if (!loaded || !spec_check_task(loaded, &fault))
        return report_error(fault, error);
    *task = g_new0(reckon_task, 1);
    (*task)->task = g_steal_pointer(&loaded);
    return RECKON_OK;
}

void reckon_task_free(reckon_task *task) {
    if (task)
        task_free(task->task);
    g_free(task);
}
