#include "show/tree_text.h"

#include "base/text.h"
#include "show/stored_graph.h"

#include <string.h>

enum { TEXT_CHARACTERS = 90, DEEPEST_INDENT = 30 };

static void append_row(GString *text, const TreeRow *row) {
    const json_t *thought = row->thought;
    const json_t *score = json_object_get(thought, "score");
    const char *status = stored_text(thought, "status");
    g_autofree char *line = text_excerpt(stored_text(thought, "text"), TEXT_CHARACTERS);
    g_autofree char *reason = text_excerpt(stored_text(thought, "reason"), TEXT_CHARACTERS);
    g_string_append_printf(text, "%c %*s%s", row->wins ? '*' : ' ',
                           2 * (int)MIN(row->depth, DEEPEST_INDENT), "", line);
    if (json_is_number(score))
        g_string_append_printf(text, "  [%.2f]", json_number_value(score));
    if (strcmp(status, "kept") != 0)
        g_string_append_printf(text, "  (%s%s%s)", status, *reason ? ": " : "", reason);
    g_string_append_c(text, '\n');
}

char *tree_text(const json_t *run, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "run %s: %s, %s on %s\n\n", stored_text(run, "run"),
                    stored_text(run, "task"), stored_text(run, "strategy"),
                    stored_text(run, "model"));
    g_autoptr(GArray) rows = stored_graph_rows(run);
    for (guint i = 0; i < rows->len; i++)
        append_row(text, &g_array_index(rows, TreeRow, i));
    g_string_append_printf(text, "\n%s%s%s\n", stored_text(run, "status"),
                           json_text_at(run, "answer") ? ": " : "", stored_text(run, "answer"));
    return text_harmless(text->str);
}
