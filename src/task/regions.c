#include "task/regions.h"

#include "base/diff.h"
#include "base/error.h"

#include <string.h>

static const char *const marks[] = {"RECKON-BEGIN", "RECKON-END"};

bool line_is_mark(const char *line) {
    return strstr(line, marks[0]) || strstr(line, marks[1]);
}

GArray *regions_find(const char *text, GError **error) {
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(Range));
    g_auto(GStrv) lines = text_lines(text);
    guint opened = 0; // on that line
    gsize at = 0;
    gsize from = 0;
    for (guint i = 0; lines[i]; at += strlen(lines[i++])) {
        if (strstr(lines[i], marks[!opened])) {
            fail(error, ERROR_USAGE, "%u: %s comes where %s is due", i + 1, marks[!opened],
                 marks[opened > 0]);
            return NULL;
        }
        if (!strstr(lines[i], marks[opened > 0]))
            continue;
        if (opened)
            g_array_append_val(regions, ((Range){from, at}));
        from = at + strlen(lines[i]);
        opened = opened ? 0 : i + 1;
    }
    if (!opened)
        return g_steal_pointer(&regions);
    fail(error, ERROR_USAGE, "%u: %s has no %s after it", opened, marks[0], marks[1]);
    return NULL;
}
