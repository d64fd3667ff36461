// The top-level properties of a schema, which are the fields of an answer.
#include "read/schemas/schema.h"

enum { MOST_DEPTH = 8 }; // of references and branches that are followed

static const char *const branch_keywords[] = {"allOf", "anyOf", "oneOf"};

// The node, and the schemas that it refers to or branches into.
static void gather(const Schema *schema, json_t *node, guint depth, GPtrArray *nodes) {
    if (!node || depth > MOST_DEPTH || g_ptr_array_find(nodes, node, NULL))
        return;
    g_ptr_array_add(nodes, node);
    gather(schema, g_hash_table_lookup(schema->targets, node), depth + 1, nodes);
    for (size_t i = 0; i < G_N_ELEMENTS(branch_keywords); i++) {
        const json_t *branches = json_object_get(node, branch_keywords[i]);
        for (size_t j = 0; j < json_array_size(branches); j++)
            gather(schema, json_array_get(branches, j), depth + 1, nodes);
    }
}

GStrv schema_property_names(const Schema *schema) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    gather(schema, schema->root, 0, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        const char *name;
        json_t *property;
        json_object_foreach(json_object_get(nodes->pdata[i], "properties"), name, property) {
            if (g_hash_table_add(seen, (char *)name))
                g_strv_builder_add(names, name);
        }
    }
    return g_strv_builder_end(names);
}

bool schema_property_is_closed(const Schema *schema, const char *name) {
    static const char *const closing[] = {"enum", "const", "format", "pattern"};
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    gather(schema, schema->root, 0, tops);
    for (guint i = 0; i < tops->len; i++)
        gather(schema, json_object_get(json_object_get(tops->pdata[i], "properties"), name), 0,
               nodes);
    for (guint i = 0; i < nodes->len; i++) {
        gather(schema, json_object_get(nodes->pdata[i], "items"), 0, nodes);
        for (size_t j = 0; j < G_N_ELEMENTS(closing); j++)
            if (json_object_get(nodes->pdata[i], closing[j]))
                return true;
    }
    return false;
}
