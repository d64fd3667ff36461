// Checks a schema once, compiles its patterns and follows its references.
#include "read/schemas/schema.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/pattern.h"
#include "base/text.h"

#define ONE_SCHEMA \
    "items additionalItems additionalProperties propertyNames contains not if then else"
#define SCHEMA_LIST "prefixItems allOf anyOf oneOf"
#define SCHEMA_MAP "properties patternProperties dependentSchemas $defs definitions"
#define NUMBERS                                                                                  \
    "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems " \
    "maxItems minContains maxContains minProperties maxProperties"
#define ANNOTATIONS                                                                             \
    "$schema $comment title description default examples format deprecated readOnly writeOnly " \
    "contentMediaType contentEncoding contentSchema discriminator example externalDocs xml"

typedef struct {
    Schema *schema;
    GHashTable *resources; // URI, with any anchor, to its subschema
    GHashTable *wanted;    // a subschema with a $ref, to that as an absolute URI
    GString *place;
    bool is_lenient;
} Loader;

static char *resolve(const char *base, const char *reference) {
    if (*reference == '#') // a URN has no path to resolve against
        return g_strconcat(base, reference, NULL);
    char *whole = g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL);
    return whole ? whole : g_strdup(reference);
}

// In ECMA's patterns, which schemas use, \d and \w are ASCII, and a property has a long name.
static char *as_pcre(const char *pattern) {
    GString *text = g_string_new(NULL);
    bool is_in_class = false;
    for (const char *at = pattern; *at; at++) {
        const char *range = *at != '\\'    ? NULL
                            : at[1] == 'd' ? "0-9"
                            : at[1] == 'w' ? "A-Za-z0-9_"
                                           : NULL;
        is_in_class = *at == '[' || (is_in_class && *at != ']');
        if (range)
            g_string_append_printf(text, is_in_class ? "%s" : "[%s]", range);
        else
            g_string_append_len(text, at, *at == '\\' && at[1] ? 2 : 1);
        at += *at == '\\' && at[1];
    }
    PATTERN(escape, "\\\\u([[:xdigit:]]{4})");
    g_string_replace(text, "\\p{Letter}", "\\p{L}", 0);
    char *converted = g_string_free(text, FALSE);
    pattern_replace(&escape, &converted, "\\\\x{\\1}");
    return converted;
}

static bool add_pattern(Loader *loader, const char *pattern, GError **error) {
    g_autofree char *source = as_pcre(pattern);
    g_autoptr(GError) cause = NULL;
    GRegex *regex = pattern_compile(source, G_REGEX_DOLLAR_ENDONLY, &cause);
    if (regex)
        g_hash_table_insert(loader->schema->patterns, g_strdup(pattern), regex);
    return regex || fail(error, ERROR_USAGE, "the schema's pattern at %s is not supported: %s",
                         loader->place->str, cause->message);
}

static bool are_all(const json_t *list, const char *words) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)) ||
            (words && !text_has_word(words, json_string_value(json_array_get(list, i)))))
            return false;
    return json_is_array(list);
}

// What the keyword's value must be and is not; "" when the keyword is unknown; else NULL.
static const char *misuse(const char *keyword, const json_t *value) {
    static const char types[] = "null boolean object array number string integer";
    if (text_has_word(ONE_SCHEMA " const " ANNOTATIONS, keyword) || g_str_has_prefix(keyword, "x-"))
        return NULL;
    if (text_has_word(SCHEMA_LIST " enum", keyword))
        return json_is_array(value) ? NULL : "a list";
    if (text_has_word(SCHEMA_MAP " dependentRequired", keyword))
        return json_is_object(value) ? NULL : "a mapping";
    if (g_str_equal(keyword, "multipleOf"))
        return json_number_value(value) > 0 ? NULL : "a number above 0";
    if (text_has_word(NUMBERS, keyword))
        return json_is_number(value) || json_marked_number(value) ? NULL : "a number";
    if (text_has_word("$ref $id $anchor pattern", keyword))
        return json_is_string(value) ? NULL : "a string";
    if (text_has_word("uniqueItems nullable", keyword))
        return json_is_boolean(value) ? NULL : "true or false";
    if (g_str_equal(keyword, "required"))
        return are_all(value, NULL) ? NULL : "a list of names";
    if (!g_str_equal(keyword, "type"))
        return "";
    bool is_type = json_is_string(value) ? text_has_word(types, json_string_value(value))
                                         : are_all(value, types);
    return is_type
               ? NULL
               : "\"null\", boolean, object, array, number, string or integer, or a list of them";
}

static bool load(Loader *loader, json_t *node, const char *base, GError **error);

static bool load_at(Loader *loader, json_t *node, const char *name, const char *base,
                    GError **error) {
    gsize length = loader->place->len;
    g_string_append_printf(loader->place, "/%s", name);
    bool is_loaded = load(loader, node, base, error);
    g_string_truncate(loader->place, length);
    return is_loaded;
}

static bool load_keyword(Loader *loader, const char *keyword, json_t *value, const char *base,
                         GError **error) {
    const char *wanted = misuse(keyword, value);
    if (wanted && !*wanted && loader->is_lenient)
        return true;
    if (wanted)
        return *wanted
                   ? fail(error, ERROR_USAGE, "the schema's '%s' at %s must be %s", keyword,
                          loader->place->str, wanted)
                   : fail(error, ERROR_USAGE, "the schema's keyword '%s' at %s is not supported",
                          keyword, loader->place->str);
    bool is_tuple = g_str_equal(keyword, "items") && json_is_array(value); // as draft 7 writes one
    if (text_has_word(ONE_SCHEMA, keyword) && !is_tuple)
        return load_at(loader, value, keyword, base, error);
    for (size_t i = 0;
         (is_tuple || text_has_word(SCHEMA_LIST, keyword)) && i < json_array_size(value); i++) {
        g_autofree char *name = g_strdup_printf("%s/%zu", keyword, i);
        if (!load_at(loader, json_array_get(value, i), name, base, error))
            return false;
    }
    const char *key;
    json_t *member;
    json_object_foreach(text_has_word(SCHEMA_MAP, keyword) ? value : NULL, key, member) {
        g_autofree char *name = g_strjoin("/", keyword, key, NULL);
        if ((g_str_equal(keyword, "patternProperties") && !add_pattern(loader, key, error)) ||
            !load_at(loader, member, name, base, error))
            return false;
    }
    return !g_str_equal(keyword, "pattern") || add_pattern(loader, json_string_value(value), error);
}

static bool load(Loader *loader, json_t *node, const char *base, GError **error) {
    if (!json_is_object(node) && !json_is_boolean(node))
        return fail(error, ERROR_USAGE, "the schema at %s must be a mapping, true or false",
                    loader->place->str);
    g_autofree char *own =
        json_text_at(node, "$id") ? resolve(base, json_text_at(node, "$id")) : g_strdup(base);
    own[strcspn(own, "#")] = '\0';
    if (json_text_at(node, "$id") || node == loader->schema->root)
        g_hash_table_insert(loader->resources, g_strdup(own), node);
    if (json_text_at(node, "$anchor"))
        g_hash_table_insert(loader->resources,
                            g_strjoin("#", own, json_text_at(node, "$anchor"), NULL), node);
    g_hash_table_insert(loader->wanted, node,
                        json_text_at(node, "$ref") ? resolve(own, json_text_at(node, "$ref"))
                                                   : NULL);
    const char *keyword;
    json_t *value;
    json_object_foreach(node, keyword, value) {
        if (!load_keyword(loader, keyword, value, own, error))
            return false;
    }
    return true;
}

static json_t *find_target(const Loader *loader, const char *uri) {
    const char *fragment = uri + strcspn(uri, "#");
    if (*fragment && fragment[1] && fragment[1] != '/')
        return g_hash_table_lookup(loader->resources, uri);
    g_autofree char *resource = g_strndup(uri, (gsize)(fragment - uri));
    g_autofree char *pointer = g_uri_unescape_string(fragment + (*fragment != '\0'), NULL);
    g_auto(GStrv) steps = g_strsplit(pointer ? pointer : "/", "/", -1);
    json_t *node = g_hash_table_lookup(loader->resources, resource);
    for (guint i = 1; steps[0] && steps[i]; i++) {
        g_autoptr(GString) step = g_string_new(steps[i]);
        g_string_replace(step, "~1", "/", 0);
        g_string_replace(step, "~0", "~", 0);
        node = json_is_array(node) ? json_array_get(node, g_ascii_strtoull(step->str, NULL, 10))
                                   : json_object_get(node, step->str);
    }
    return node;
}

static bool follow_references(Loader *loader, GError **error) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, loader->wanted);
    for (void *node, *uri; g_hash_table_iter_next(&each, &node, &uri);) {
        json_t *target = uri ? find_target(loader, uri) : NULL;
        if (uri && !g_hash_table_contains(loader->wanted, target))
            return fail(
                error, ERROR_USAGE,
                "the schema's $ref '%s' leads to no schema in the same document; others are not supported",
                json_text_at(node, "$ref"));
        g_hash_table_insert(loader->schema->targets, node, target);
    }
    return true;
}

static Schema *compile(json_t *root, bool is_lenient, GError **error) {
    Schema *schema = g_new(Schema, 1);
    *schema = (Schema){
        json_incref(root), json_to_exact_text(root, 0), g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_regex_unref)};
    g_autoptr(GHashTable) resources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) place = g_string_new("#");
    Loader loader = {schema, resources, wanted, place, is_lenient};
    if (load(&loader, root, "schema:///root", error) && follow_references(&loader, error))
        return schema;
    schema_free(schema);
    return NULL;
}

Schema *schema_new(json_t *root, GError **error) {
    return compile(root, false, error);
}

Schema *schema_new_lenient(json_t *root) {
    return compile(root, true, NULL);
}

void schema_free(Schema *schema) {
    if (!schema)
        return;
    json_decref(schema->root);
    g_free(schema->text);
    g_hash_table_unref(schema->targets);
    g_hash_table_unref(schema->patterns);
    g_free(schema->instruction);
    g_free(schema);
}

const char *schema_instruction(Schema *schema, const char *sentence) {
    g_free(schema->instruction);
    return schema->instruction = g_strjoin(" ", sentence, schema->text, NULL);
}

// Values that a loose schema lets through, though they were not written as an answer to it.

// The root, or what it refers to.
static const json_t *top_of(const Schema *schema) {
    const json_t *target = g_hash_table_lookup(schema->targets, schema->root);
    return target && !json_object_get(schema->root, "properties") ? target : schema->root;
}

static bool shares_a_name(const json_t *object, const json_t *other) {
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)object, name, member) {
        if (json_object_get(other, name))
            return true;
    }
    return false;
}

// Its properties may hold values in place of their definitions, but none has a place of its own.
static bool has_form_of(const json_t *node, const json_t *value) {
    const json_t *declared = json_object_get(node, "properties");
    bool has_form = false;
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)value, name, member) {
        bool is_copied = json_equal(member, json_object_get(node, name));
        if (json_object_get(declared, name) && !is_copied)
            return false;
        has_form |= g_str_equal(name, "properties")
                        ? shares_a_name(member, declared)
                        : is_copied && text_has_word("items $defs definitions allOf anyOf oneOf "
                                                     "patternProperties additionalProperties",
                                                     name);
    }
    return has_form;
}

bool schema_is_echoed(const Schema *schema, const json_t *value) {
    const json_t *top = top_of(schema);
    return json_object_size(value) && (json_equal(value, schema->root) ||
                                       json_equal(value, json_object_get(top, "properties")) ||
                                       has_form_of(schema->root, value) || has_form_of(top, value));
}

bool schema_is_unrelated(const Schema *schema, const json_t *value) {
    const json_t *top = top_of(schema);
    const json_t *declared = json_object_get(top, "properties");
    const char *type = json_text_at(top, "type");
    return (type && !g_str_equal(type, json_is_array(value) ? "array" : "object")) ||
           (json_object_size(declared) && json_object_size(value) &&
            !shares_a_name(value, declared));
}
