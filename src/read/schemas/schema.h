// JSON Schema, draft 2020-12, within one document.
#pragma once

#include "base/json.h"

typedef struct {
    json_t *root;
    char *text;           // of the root, compact
    GHashTable *targets;  // a subschema with a $ref, to the one that it means
    GHashTable *patterns; // text to GRegex
    char *instruction;
} Schema;

// Fails, with its name and place, at a keyword that is not supported or is misused.
Schema *schema_new(json_t *root, GError **error);
// The same, but it passes over a keyword that it does not know, as the standard lets it.
Schema *schema_new_lenient(json_t *root);
void schema_free(Schema *schema);

// The sentence and then the schema, which keeps the result.
const char *schema_instruction(Schema *schema, const char *sentence);

// The names of the properties that an answer's top level may have, in the schema's order.
GStrv schema_property_names(const Schema *schema);
// Whether that property, or each of its items, is held to listed values, a format or a pattern.
bool schema_property_is_closed(const Schema *schema, const char *name);

// Whether the value is the schema itself, more or less, as a model may repeat it.
bool schema_is_echoed(const Schema *schema, const json_t *value);
// Whether an object or array is of another type than is wanted, or has none of the properties.
bool schema_is_unrelated(const Schema *schema, const json_t *value);

// Where and how the JSON text does not fit; NULL when it does.
char *schema_misfit(const Schema *schema, const char *text);
