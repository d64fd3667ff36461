#include "show/stored_graph.h"

const char *stored_text(const json_t *object, const char *key) {
    return json_text_at(object, key) ? json_text_at(object, key) : "";
}

// A parent comes before its child, which also keeps a damaged store from making a cycle.
static size_t parent_of(const json_t *thoughts, size_t id) {
    const json_t *parents = json_object_get(json_array_get(thoughts, id), "parents");
    size_t parent = (size_t)json_integer_value(json_array_get(parents, 0));
    return parent < id ? parent : 0;
}

GArray *stored_graph_rows(const json_t *run) {
    const json_t *thoughts = json_object_get(run, "graph");
    size_t count = json_array_size(thoughts);
    GArray *rows = g_array_sized_new(FALSE, TRUE, sizeof(TreeRow), (guint)count);
    if (count == 0)
        return rows;
    g_array_set_size(rows, (guint)count);
    g_autofree size_t *sizes = g_new0(size_t, count); // of each subtree, less its root
    g_autofree size_t *row_of = g_new0(size_t, count);
    g_autofree size_t *placed = g_new0(size_t, count); // rows given out below each thought
    for (size_t id = count - 1; id > 0; id--)
        sizes[parent_of(thoughts, id)] += sizes[id] + 1;
    g_array_index(rows, TreeRow, 0).thought = json_array_get(thoughts, 0);
    for (size_t id = 1; id < count; id++) {
        size_t parent = parent_of(thoughts, id);
        row_of[id] = row_of[parent] + 1 + placed[parent];
        placed[parent] += sizes[id] + 1;
        g_array_index(rows, TreeRow, row_of[id]) = (TreeRow){
            json_array_get(thoughts, id), g_array_index(rows, TreeRow, row_of[parent]).depth + 1};
    }
    for (size_t id = (size_t)json_count_at(run, "answer_thought"); id && id < count;
         id = parent_of(thoughts, id))
        g_array_index(rows, TreeRow, row_of[id]).wins = true;
    return rows;
}
