// The input is a file, a form feed, and a reply.
#include "support.h"

#include "base/diff.h"
#include "kinds/files/project.h"
#include "read/documents/token_split.h"
#include "read/findings/quotes.h"

#include <string.h>

static void rewrite(char *text, const char *reply) {
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(ProjectFile));
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Range));
    g_array_append_val(files, ((ProjectFile){"a.py", text, .parts = parts}));
    g_autoptr(GString) others = g_string_new(NULL);
    Project project = {"/", files, others};
    Rewrite read = rewriting_read(&project, reply, "", reply);
    g_autofree char *diff = read.diff;
    g_autofree char *remark = read.remark;
    g_autofree char *shown = rewriting_show(&project, diff ? diff : reply);
    g_autofree char *surroundings = rewriting_surroundings(&project);
    g_assert(diff || remark);
    require_valid(diff);
    require_valid(surroundings);
    require_valid(shown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    char *reply = text + strcspn(text, "\f");
    if (*reply)
        *reply++ = '\0';
    g_autoptr(GString) diff = g_string_new(NULL);
    diff_append(diff, "a.py", text, reply);
    g_autofree char *after = diff_apply(diff->str, "a.py", text);
    g_assert(g_str_equal(after, reply) || strchr(text, '\r') || strchr(reply, '\r'));
    g_autoptr(GArray) regions = regions_find(text, NULL);
    if (regions)
        rewrite(text, reply);
    g_autoptr(GArray) tables = tables_find(text);
    g_array_unref(cut_into_sentences(text, (Range){0, strlen(text)}, tables));
    g_array_unref(claims_read(reply));
    return 0;
}
