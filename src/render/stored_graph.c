#include "render/stored_graph.h"

const char *stored_text(const json_t *object, const char *key) {
    return json_text_at(object, key) ? json_text_at(object, key) : "";
}

// A parent comes before its child, which also keeps a damaged store from making a cycle.
static size_t parent_of(const json_t *thoughts, size_t id) {
    const json_t *parents = json_object_get(json_array_get(thoughts, id), "parents");
    size_t parent = (size_t)json_integer_value(json_array_get(parents, 0));
    return parent < id ? parent : 0;
}

bool *stored_graph_ancestors(const json_t *run) {
    const json_t *thoughts = json_object_get(run, "graph");
    size_t answer = (size_t)json_count_at(run, "answer_thought");
    bool *is_ancestor = g_new0(bool, json_array_size(thoughts) + 1);
    is_ancestor[MIN(answer, json_array_size(thoughts))] = answer > 0;
    for (size_t id = json_array_size(thoughts); id-- > 0;) {
        const json_t *parents = json_object_get(json_array_get(thoughts, id), "parents");
        for (size_t i = 0; is_ancestor[id] && i < json_array_size(parents); i++)
            is_ancestor[MIN((size_t)json_integer_value(json_array_get(parents, i)), id)] = true;
    }
    return is_ancestor;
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
            json_array_get(thoughts, id), g_array_index(rows, TreeRow, row_of[parent]).depth + 1,
            .is_last = placed[parent] == sizes[parent]};
    }
    g_autofree bool *is_ancestor = stored_graph_ancestors(run);
    for (size_t id = 1; id < count; id++)
        g_array_index(rows, TreeRow, row_of[id]).wins = is_ancestor[id];
    return rows;
}
