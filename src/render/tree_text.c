#include "base/text.h"
#include "render/render.h"
#include "render/stored_graph.h"

#include <string.h>

enum { TEXT_CHARACTERS = 90, DEEPEST_INDENT = 30, MOST_PARENTS = 8 };

// `goes_on` tells, for each depth, whether a later sibling is still to come.
static void append_branches(GString *text, const TreeRow *row, bool *goes_on) {
    guint depth = MIN(row->depth, DEEPEST_INDENT);
    goes_on[depth] = !row->is_last;
    for (guint level = 1; level < depth; level++)
        g_string_append(text, goes_on[level] ? "│ " : "  ");
    if (depth)
        g_string_append(text, row->is_last ? "└ " : "├ ");
}

static void append_status(GString *text, const json_t *thought) {
    const char *status = stored_text(thought, "status");
    g_autofree char *reason = text_excerpt(stored_text(thought, "reason"), TEXT_CHARACTERS);
    if (json_is_integer(json_object_get(thought, "merged_into")))
        g_string_append_printf(text, "  (merged into %" G_GINT64_FORMAT ")",
                               json_count_at(thought, "merged_into"));
    else if (strcmp(status, "kept") != 0)
        g_string_append_printf(text, "  (%s%s%s)", status, *reason ? ": " : "", reason);
    const json_t *parents = json_object_get(thought, "parents");
    for (size_t i = 1; i < MIN(json_array_size(parents), MOST_PARENTS); i++)
        g_string_append_printf(text, "%s%" JSON_INTEGER_FORMAT, i == 1 ? "  also from " : ", ",
                               json_integer_value(json_array_get(parents, i)));
    if (json_array_size(parents) > MOST_PARENTS)
        g_string_append(text, ", …");
}

static void append_sources(GString *text, const json_t *sources) {
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        g_autofree char *passage = text_squeezed(stored_text(source, "text"));
        gint64 page = json_count_at(source, "page");
        g_string_append_printf(text, "  %s%s%" G_GINT64_FORMAT ": %s\n",
                               stored_text(source, json_text_at(source, "file") ? "file" : "field"),
                               page ? ", page " : ":", page ? page : json_count_at(source, "line"),
                               passage);
    }
}

char *tree_text(const json_t *run, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "run %s: %s, %s on %s\n\n", stored_text(run, "run"),
                    stored_text(run, "task"), stored_text(run, "strategy"),
                    stored_text(run, "model"));
    g_autoptr(GArray) rows = stored_graph_rows(run);
    int id_width = g_snprintf(NULL, 0, "%u", rows->len);
    bool goes_on[DEEPEST_INDENT + 1] = {0};
    for (guint i = 0; i < rows->len; i++) {
        const TreeRow *row = &g_array_index(rows, TreeRow, i);
        const json_t *score = json_object_get(row->thought, "score");
        g_autofree char *line = text_excerpt(stored_text(row->thought, "text"), TEXT_CHARACTERS);
        g_string_append_printf(text, "%c %*" G_GINT64_FORMAT " ", row->wins ? '*' : ' ', id_width,
                               json_count_at(row->thought, "id"));
        append_branches(text, row, goes_on);
        g_string_append(text, line);
        if (json_is_number(score))
            g_string_append_printf(text, "  [%.2f]", json_number_value(score));
        append_status(text, row->thought);
        g_string_append_c(text, '\n');
    }
    g_string_append_printf(text, "\n%s%s%s\n",
                           json_text_at(run, "status") ? stored_text(run, "status") : "unfinished",
                           json_text_at(run, "answer") ? ": " : "", stored_text(run, "answer"));
    append_sources(text, json_object_get(run, "sources"));
    if (json_text_at(run, "working")) {
        g_string_append(text, "\nworking:\n");
        text_append_indented(text, json_text_at(run, "working"), "  ");
    }
    return text_harmless(text->str);
}
