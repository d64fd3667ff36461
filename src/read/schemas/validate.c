// Whether a value fits a schema. The first misfit is the one that is reported.
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "read/answers/json_answer.h"
#include "read/math/numeral.h"
#include "read/schemas/schema.h"

#include <arpa/inet.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// The formats of JSON Schema's strings.
#define DATE "[0-9]{4}-[0-9]{2}-[0-9]{2}"
#define HOUR_MINUTE "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
#define TIME HOUR_MINUTE ":(?:[0-5][0-9]|60)(?:\\.[0-9]+)?(?:[Zz]|[+-]" HOUR_MINUTE ")"
#define AMOUNT "[0-9]+(?:\\.[0-9]+)?"
#define DURATION                                                                                   \
    "P(?:" AMOUNT "W|(?!\\z)(?:" AMOUNT "Y)?(?:" AMOUNT "M)?(?:" AMOUNT "D)?(?:T(?!\\z)(?:" AMOUNT \
    "H)?(?:" AMOUNT "M)?(?:" AMOUNT "S)?)?)"
// These take the letters that they allow, as the inside of a character class.
#define ASCII "A-Za-z0-9"
#define ANY_SCRIPT "\\p{L}\\p{M}\\p{N}"
#define LABEL(letters) "(?!-)[" letters "-]{1,63}+(?<!-)"
#define HOST(letters) "(?=.{1,253}\\z)" LABEL(letters) "(?:\\." LABEL(letters) ")*+"
#define ATOM(letters) "[" letters "!#$%&'*+/=?^_`{|}~-]++"
#define EMAIL(letters)                                                                       \
    "(?:" ATOM(letters) "(?:\\." ATOM(letters) ")*+|\"(?:[^\"\\\\\\n]|\\\\.)*+\")@(?:" HOST( \
        letters) "|\\[(?:[0-9.]+|IPv6:[0-9A-Fa-f:.]+)\\])"
#define SCHEME "[A-Za-z][A-Za-z0-9+.-]*:"
#define URI_PART(letters) "(?:[" letters "._~:/?@!$&'()*+,;=\\[\\]-]++|%[0-9A-Fa-f]{2})*+"
#define REFERENCE(letters) URI_PART(letters) "(?:#" URI_PART(letters) ")?"
#define BEYOND_ASCII ASCII "\\x{a1}-\\x{10ffff}"
#define POINTER "(?:/(?:[^~/]++|~[01])*+)*+"
#define HEX(count) "[0-9A-Fa-f]{" #count "}"
#define WHOLE(pattern) \
    { .source = "^(?:" pattern ")\\z" }

static int number_at(const char *text) {
    return (int)strtol(text, NULL, 10);
}

// Of a text that starts as a date does. The calendar repeats every 400 years, and GLib has no year
// 0.
static bool is_in_calendar(const char *text) {
    return g_date_valid_dmy((GDateDay)number_at(text + 8), (GDateMonth)number_at(text + 5),
                            (GDateYear)(number_at(text) + 400));
}

static bool is_ipv4(const char *text) {
    return inet_pton(AF_INET, text, &(struct in_addr){0}) == 1;
}

static bool is_ipv6(const char *text) {
    return inet_pton(AF_INET6, text, &(struct in6_addr){0}) == 1;
}

static bool is_regex(const char *text) {
    g_autofree char *source = g_strdup(text);
    PATTERN(escape, "\\\\u([[:xdigit:]]{4})");
    pattern_replace(&escape, &source, "\\\\x{\\1}");
    g_autoptr(GRegex) regex = pattern_compile(source, 0, NULL);
    return regex != NULL;
}

static struct {
    const char *name, *example;
    Pattern shape;                   // optional
    bool (*holds)(const char *text); // optional; asked only of a text with the shape
} formats[] = {
    {"date", "2031-12-25", WHOLE(DATE), is_in_calendar},
    {"time", "18:30:00Z", WHOLE(TIME)},
    {"date-time", "2031-12-25T18:30:00Z", WHOLE(DATE "[Tt]" TIME), is_in_calendar},
    {"duration", "P3DT4H", WHOLE(DURATION)},
    {"email", "name@example.com", WHOLE(EMAIL(ASCII))},
    {"idn-email", "name@example.com", WHOLE(EMAIL(ANY_SCRIPT))},
    {"hostname", "example.com", WHOLE(HOST(ASCII))},
    {"idn-hostname", "example.com", WHOLE(HOST(ANY_SCRIPT))},
    {"ipv4", "192.0.2.1", .holds = is_ipv4},
    {"ipv6", "2001:db8::1", .holds = is_ipv6},
    {"uri", "https://example.com/a", WHOLE(SCHEME REFERENCE(ASCII))},
    {"uri-reference", "../a", WHOLE(REFERENCE(ASCII))},
    {"iri", "https://example.com/a", WHOLE(SCHEME REFERENCE(BEYOND_ASCII))},
    {"iri-reference", "../a", WHOLE(REFERENCE(BEYOND_ASCII))},
    {"uri-template", "/items/{id}", WHOLE("(?:[^{}\\s\"<>]++|\\{[^{}\\s]++\\})*+")},
    {"uuid", "123e4567-e89b-42d3-a456-426614174000", WHOLE(HEX(8) "(?:-" HEX(4) "){3}-" HEX(12))},
    {"json-pointer", "/items/0", WHOLE(POINTER)},
    {"relative-json-pointer", "1/name", WHOLE("(?:0|[1-9][0-9]*)(?:#|" POINTER ")")},
    {"regex", "^a+$", .holds = is_regex},
};

// NULL when the text has the format, or the format is unknown; else an example of it.
static const char *format_example(const char *format, const char *text, size_t length) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!g_str_equal(format, formats[i].name))
            continue;
        bool fits = strlen(text) == length &&
                    (!formats[i].shape.source || pattern_matches(&formats[i].shape, text)) &&
                    (!formats[i].holds || formats[i].holds(text));
        return fits ? NULL : formats[i].example;
    }
    return NULL;
}

typedef struct {
    const Schema *schema;
    GString *place; // a JSON pointer
    char *misfit;
    guint depth, steps;
    guint trials; // branches that may fail, and so need no message
} Validation;

static bool fits(Validation *validation, json_t *node, json_t *value);

G_GNUC_PRINTF(2, 3) static bool misfit(Validation *validation, const char *format, ...) {
    if (validation->trials || validation->misfit)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(what, -1);
    validation->misfit = g_strdup_printf(
        "at %s: %s", validation->place->len ? validation->place->str : "the top level", valid);
    return false;
}

static bool breaks(Validation *validation, const json_t *node, const char *keyword,
                   const json_t *value) {
    if (validation->trials)
        return false;
    g_autofree char *wanted = json_to_exact_text(json_object_get(node, keyword), 0);
    g_autofree char *given = json_to_exact_text(value, 0);
    return misfit(validation, "%.100s does not fit \"%s\": %.300s", given, keyword, wanted);
}

static bool would_fit(Validation *validation, json_t *node, json_t *value) {
    validation->trials++;
    bool does = fits(validation, node, value);
    validation->trials--;
    return does;
}

static bool fits_at(Validation *validation, json_t *node, json_t *value, const char *name) {
    gsize length = validation->place->len;
    g_string_append(g_string_append_c(validation->place, '/'), name);
    bool does = fits(validation, node, value);
    g_string_truncate(validation->place, length);
    return does;
}

static bool is_number(const json_t *value) {
    return json_is_number(value) || json_marked_number(value);
}

// As it was written, so that 0.3 is a multiple of 0.1.
static void read_exactly(mpq_t number, const json_t *value) {
    g_autofree char *text = json_to_exact_text(value, 0);
    mpq_init(number);
    numeral_value(g_strdelimit(text, "E", 'e') + (*text == '-'), number);
    if (*text == '-')
        mpq_neg(number, number);
}

// The sign of a - b; or with `divides`, 0 when a is a multiple of b.
static int compare(const json_t *a, const json_t *b, bool divides) {
    mpq_t first;
    mpq_t second;
    read_exactly(first, a);
    read_exactly(second, b);
    int order = mpq_cmp(first, second);
    if (divides && mpq_sgn(second)) {
        mpq_div(first, first, second);
        order = mpz_cmp_ui(mpq_denref(first), 1);
    }
    mpq_clears(first, second, NULL);
    return (order > 0) - (order < 0);
}

static bool has_type(const json_t *value, const char *type) {
    static const char *const names[] = {"object", "array",   "string",  "number",
                                        "number", "boolean", "boolean", "null"};
    if (!g_str_equal(type, "integer"))
        return g_str_equal(type, is_number(value) ? "number" : names[json_typeof(value)]);
    g_autoptr(json_t) one = json_integer(1);
    return json_is_integer(value) || (is_number(value) && compare(value, one, true) == 0);
}

static char *key_of(const json_t *value) {
    g_autofree char *text = json_to_exact_text(value, 0);
    return json_answer_key(text);
}

static bool is_among(const json_t *value, const json_t *list) {
    g_autofree char *key = key_of(value);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *other = key_of(json_array_get(list, i));
        if (g_str_equal(key, other))
            return true;
    }
    return false;
}

static bool fits_any_kind(Validation *validation, json_t *node, json_t *value) {
    const json_t *type = json_object_get(node, "type");
    bool is_typed = !type || (json_is_string(type) && has_type(value, json_string_value(type)));
    for (size_t i = 0; i < json_array_size(type); i++)
        is_typed |= has_type(value, json_string_value(json_array_get(type, i)));
    if (!is_typed)
        return breaks(validation, node, "type", value);
    g_autoptr(json_t) only =
        json_object_get(node, "const") ? json_pack("[O]", json_object_get(node, "const")) : NULL;
    if (only && !is_among(value, only))
        return breaks(validation, node, "const", value);
    return !json_object_get(node, "enum") || is_among(value, json_object_get(node, "enum")) ||
           breaks(validation, node, "enum", value);
}

static bool fits_number(Validation *validation, json_t *node, json_t *value) {
    static const struct {
        const char *keyword;
        int least, most; // of the comparison
    } bounds[] = {{"minimum", 0, 1},
                  {"maximum", -1, 0},
                  {"exclusiveMinimum", 1, 1},
                  {"exclusiveMaximum", -1, -1},
                  {"multipleOf", 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        const json_t *bound = json_object_get(node, bounds[i].keyword);
        int order = bound ? compare(value, bound, g_str_equal(bounds[i].keyword, "multipleOf"))
                          : bounds[i].least;
        if (order < bounds[i].least || order > bounds[i].most)
            return breaks(validation, node, bounds[i].keyword, value);
    }
    return true;
}

static bool fits_size(Validation *validation, json_t *node, json_t *value, size_t size,
                      const char *least, const char *most) {
    if (json_object_get(node, least) &&
        (double)size < json_number_value(json_object_get(node, least)))
        return breaks(validation, node, least, value);
    return !json_is_number(json_object_get(node, most)) ||
           (double)size <= json_number_value(json_object_get(node, most)) ||
           breaks(validation, node, most, value);
}

static bool matches(const Validation *validation, const char *pattern, const char *text,
                    size_t length) {
    return g_regex_match_full(g_hash_table_lookup(validation->schema->patterns, pattern), text,
                              (gssize)length, 0, 0, NULL, NULL);
}

static bool fits_format(Validation *validation, json_t *node, json_t *value) {
    const char *format = json_text_at(node, "format");
    const char *text = json_string_value(value);
    const char *example = format ? format_example(format, text, json_string_length(value)) : NULL;
    return !example ||
           misfit(validation, "\"%.100s\" does not fit \"format\": \"%s\", which is like %s", text,
                  format, example);
}

static bool fits_string(Validation *validation, json_t *node, json_t *value) {
    const char *text = json_string_value(value);
    const char *pattern = json_text_at(node, "pattern");
    size_t characters = 0;
    for (size_t i = 0; i < json_string_length(value); i++)
        characters += (text[i] & 0xc0) != 0x80;
    return fits_size(validation, node, value, characters, "minLength", "maxLength") &&
           fits_format(validation, node, value) &&
           (!pattern || matches(validation, pattern, text, json_string_length(value)) ||
            breaks(validation, node, "pattern", value));
}

static bool fits_array(Validation *validation, json_t *node, json_t *value) {
    bool is_old_tuple = json_is_array(json_object_get(node, "items")); // as draft 7 writes one
    const json_t *prefix = json_object_get(node, is_old_tuple ? "items" : "prefixItems");
    json_t *rest = json_object_get(node, is_old_tuple ? "additionalItems" : "items");
    json_t *contains = json_object_get(node, "contains");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t contained = 0;
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        char index[24];
        g_snprintf(index, sizeof index, "%zu", i);
        if (!fits_at(validation, i < json_array_size(prefix) ? json_array_get(prefix, i) : rest,
                     item, index))
            return false;
        if (json_is_true(json_object_get(node, "uniqueItems")) &&
            !g_hash_table_add(seen, key_of(item)))
            return misfit(validation, "item %zu repeats an earlier one, against \"uniqueItems\"",
                          i);
        contained += contains && would_fit(validation, contains, item);
    }
    if (contains && !contained && !json_object_get(node, "minContains"))
        return breaks(validation, node, "contains", value);
    return (!contains ||
            fits_size(validation, node, value, contained, "minContains", "maxContains")) &&
           fits_size(validation, node, value, json_array_size(value), "minItems", "maxItems");
}

static bool has_members(Validation *validation, const json_t *names, const json_t *value) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && !json_object_get(value, name))
            return misfit(validation, "the required member \"%s\" is missing", name);
    }
    return true;
}

static bool fits_member(Validation *validation, json_t *node, const char *name, json_t *member) {
    json_t *named = json_object_get(json_object_get(node, "properties"), name);
    bool is_known = named != NULL;
    const char *pattern;
    json_t *matching;
    json_object_foreach(json_object_get(node, "patternProperties"), pattern, matching) {
        bool is_matched = matches(validation, pattern, name, strlen(name));
        is_known |= is_matched;
        if (is_matched && !fits_at(validation, matching, member, name))
            return false;
    }
    g_autoptr(json_t) as_string = json_string(name);
    return fits_at(validation, json_object_get(node, "propertyNames"), as_string, name) &&
           fits_at(validation, is_known ? named : json_object_get(node, "additionalProperties"),
                   member, name);
}

static bool fits_object(Validation *validation, json_t *node, json_t *value) {
    const char *name;
    json_t *member;
    json_object_foreach(value, name, member) {
        if (!fits_member(validation, node, name, member) ||
            !has_members(validation,
                         json_object_get(json_object_get(node, "dependentRequired"), name),
                         value) ||
            !fits(validation, json_object_get(json_object_get(node, "dependentSchemas"), name),
                  value))
            return false;
    }
    return has_members(validation, json_object_get(node, "required"), value) &&
           fits_size(validation, node, value, json_object_size(value), "minProperties",
                     "maxProperties");
}

static size_t count_fitting(Validation *validation, const json_t *nodes, json_t *value,
                            size_t enough) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(nodes) && count < enough; i++)
        count += would_fit(validation, json_array_get(nodes, i), value);
    return count;
}

static bool fits_combinations(Validation *validation, json_t *node, json_t *value) {
    const json_t *all = json_object_get(node, "allOf");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (!fits(validation, json_array_get(all, i), value))
            return false;
    if (json_object_get(node, "anyOf") &&
        !count_fitting(validation, json_object_get(node, "anyOf"), value, 1))
        return breaks(validation, node, "anyOf", value);
    if (json_object_get(node, "oneOf") &&
        count_fitting(validation, json_object_get(node, "oneOf"), value, 2) != 1)
        return breaks(validation, node, "oneOf", value);
    if (json_object_get(node, "not") && would_fit(validation, json_object_get(node, "not"), value))
        return breaks(validation, node, "not", value);
    json_t *condition = json_object_get(node, "if");
    return (!condition ||
            fits(validation,
                 json_object_get(node, would_fit(validation, condition, value) ? "then" : "else"),
                 value)) &&
           fits(validation, g_hash_table_lookup(validation->schema->targets, node), value);
}

// `node` may be NULL, which anything fits.
static bool fits(Validation *validation, json_t *node, json_t *value) {
    if (!json_is_object(node))
        return !json_is_false(node) || misfit(validation, "nothing is allowed here");
    if (json_is_null(value) && json_is_true(json_object_get(node, "nullable"))) // as in OpenAPI
        return true;
    if (validation->depth >= LIMIT_SCHEMA_DEPTH || validation->steps++ >= LIMIT_SCHEMA_STEPS) {
        validation->steps = G_MAXINT;
        return false;
    }
    validation->depth++;
    bool does =
        fits_any_kind(validation, node, value) &&
        (is_number(value)        ? fits_number(validation, node, value)
         : json_is_string(value) ? fits_string(validation, node, value)
         : json_is_array(value)  ? fits_array(validation, node, value)
                                : !json_is_object(value) || fits_object(validation, node, value)) &&
        fits_combinations(validation, node, value);
    validation->depth--;
    return does;
}

char *schema_misfit(const Schema *schema, const char *text) {
    g_autofree char *marked = json_mark_numbers(text, false);
    g_autoptr(json_t) value = json_loads(marked, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    g_autoptr(GString) place = g_string_new(NULL);
    Validation validation = {schema, place};
    if (!value)
        return g_strdup("this is not JSON");
    if (schema_is_echoed(schema, value))
        return g_strdup("this repeats the schema; give a value that fits it");
    fits(&validation, schema->root, value);
    if (validation.steps <= LIMIT_SCHEMA_STEPS)
        return validation.misfit;
    g_free(validation.misfit);
    return g_strdup_printf("checking it against the schema goes past %d levels or %d steps",
                           LIMIT_SCHEMA_DEPTH, LIMIT_SCHEMA_STEPS);
}
