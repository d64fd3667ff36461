// JSON Schema: which schemas are taken, which values fit them, and what the errors say.
#include "harness.h"

#include "base/json_exact.h"
#include "read/schemas/schema.h"

#include <string.h>

// The tables write ' for ".
static char *as_json(const char *text) {
    return g_strdelimit(g_strdup(text), "'", '"');
}

static json_t *parse(const char *text) {
    g_autofree char *json = as_json(text);
    g_autofree char *marked = json_mark_numbers(json, false);
    json_t *value = json_loads(marked, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    return value;
}

static Schema *schema_of(const char *text, GError **error) {
    g_autoptr(json_t) root = parse(text);
    return schema_new(root, error);
}

static char *misfit_of(const char *schema_text, const char *value) {
    Schema *schema = schema_of(schema_text, NULL);
    assert_non_null(schema);
    g_autofree char *json = as_json(value);
    char *misfit = schema_misfit(schema, json);
    schema_free(schema);
    return misfit;
}

static void each_keyword_takes_one_value_and_refuses_another(void **state) {
    static const char *const cases[][3] = {
        {"{'type': 'integer'}", "2.0", "2.5"},
        {"{'type': ['string', 'null']}", "null", "0"},
        {"{'const': {'a': 1, 'b': 2}}", "{'b': 2.0, 'a': 1}", "{'a': 1}"},
        {"{'enum': [1, 'a']}", "'a'", "true"},
        {"{'minimum': 1, 'maximum': 1}", "1", "1.01"},
        {"{'exclusiveMinimum': 1}", "1.01", "1"},
        {"{'exclusiveMaximum': -1}", "-2", "-1"},
        {"{'multipleOf': 0.1}", "0.3", "0.35"},
        {"{'maximum': 18446744073709551616}", "18446744073709551616", "18446744073709551617"},
        {"{'minLength': 2, 'maxLength': 2}", "'éé'", "'é'"},
        {"{'pattern': '^\\\\d+$'}", "'12'", "'١٢'"},
        {"{'pattern': '^a$'}", "'a'", "'a\\n'"},
        {"{'format': 'date'}", "'2024-02-29'", "'2023-02-29'"},
        {"{'format': 'email'}", "'a@example.com'", "'a@'"},
        {"{'format': 'ipv4'}", "'192.0.2.1'", "'192.0.2.256'"},
        {"{'prefixItems': [{'type': 'string'}], 'items': false}", "['a']", "['a', 'b']"},
        {"{'minItems': 1, 'maxItems': 2}", "[1, 2]", "[1, 2, 3]"},
        {"{'uniqueItems': true}", "[1, '1']", "[1, 1.0]"},
        {"{'contains': {'const': 1}}", "[2, 1]", "[2]"},
        {"{'contains': {'const': 1}, 'minContains': 0, 'maxContains': 1}", "[]", "[1, 1]"},
        {"{'required': ['a']}", "{'a': null}", "{'b': 1}"},
        {"{'patternProperties': {'^x': true}, 'additionalProperties': false}", "{'xy': 1}",
         "{'yx': 1}"},
        {"{'propertyNames': {'maxLength': 1}}", "{'a': 1}", "{'ab': 1}"},
        {"{'minProperties': 1}", "{'a': 1}", "{}"},
        {"{'dependentRequired': {'a': ['b']}}", "{'b': 1}", "{'a': 1}"},
        {"{'dependentSchemas': {'a': {'required': ['b']}}}", "{'a': 1, 'b': 1}", "{'a': 1}"},
        {"{'allOf': [{'minimum': 1}, {'maximum': 2}]}", "2", "3"},
        {"{'anyOf': [{'type': 'string'}, {'minimum': 2}]}", "2", "1"},
        {"{'oneOf': [{'minimum': 1}, {'minimum': 2}]}", "1", "2"},
        {"{'not': {'type': 'null'}}", "0", "null"},
        {"{'if': {'minimum': 0}, 'then': {'const': 1}, 'else': {'const': -1}}", "-1", "2"},
        {"{'$defs': {'a/b': {'type': 'null'}}, '$ref': '#/$defs/a~1b'}", "null", "1"},
        {"{'$defs': {'a': {'$anchor': 'x', 'type': 'null'}}, '$ref': '#x'}", "null", "1"},
        {"{'type': 'array', 'items': {'$ref': '#'}}", "[[], [[]]]", "[[[1]]]"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *good = misfit_of(cases[i][0], cases[i][1]);
        g_autofree char *bad = misfit_of(cases[i][0], cases[i][2]);
        failures += differs(cases[i][0], good, NULL);
        failures += differs(cases[i][0], bad ? "refused" : "taken", "refused");
    }
    assert_int_equal(failures, 0);
}

static void a_misfit_says_where_and_how(void **state) {
    static const char *const cases[][3] = {
        {"{'properties': {'a': {'items': {'type': 'string'}}}}", "{'a': ['x', 3]}",
         "at /a/1: 3 does not fit \"type\": \"string\""},
        {"{'required': ['a']}", "{}", "at the top level: the required member \"a\" is missing"},
        {"{'additionalProperties': false}", "{'a': 1}", "at /a: nothing is allowed here"},
        {"{'anyOf': [{'const': 1}]}", "2",
         "at the top level: 2 does not fit \"anyOf\": [{\"const\":1}]"},
        {"true", "{", "this is not JSON"},
        {"{'properties': {'a': {}}}", "{'properties': {'a': {}}}",
         "this repeats the schema; give a value that fits it"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *misfit = misfit_of(cases[i][0], cases[i][1]);
        failures += differs(cases[i][0], misfit, cases[i][2]);
    }
    assert_int_equal(failures, 0);
}

static void a_reference_to_itself_ends_at_the_limit(void **state) {
    g_autofree char *misfit = misfit_of("{'not': {'$ref': '#'}}", "1");
    assert_non_null(misfit);
    assert_non_null(strstr(misfit, "goes past"));
}

static void a_misused_keyword_is_named_with_its_place(void **state) {
    static const char *const cases[][2] = {
        {"{'items': {'minimun': 1}}", "keyword 'minimun' at #/items is not supported"},
        {"{'allOf': [{'required': 'a'}]}", "'required' at #/allOf/0 must be a list of names"},
        {"{'multipleOf': 0}", "must be a number above 0"},
        {"{'type': 'float'}", "'type' at # must be"},
        {"{'properties': {'a': 1}}", "at #/properties/a must be a mapping, true or false"},
        {"{'pattern': '('}", "pattern at # is not supported"},
        {"{'$ref': '#/$defs/none'}", "leads to no schema in the same document"},
        {"{'$ref': 'other.json'}", "leads to no schema in the same document"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(schema_of(cases[i][0], &error));
        if (!strstr(error->message, cases[i][1]))
            failures += differs(cases[i][0], error->message, cases[i][1]);
    }
    assert_int_equal(failures, 0);
}

static void a_lenient_schema_passes_over_only_unknown_keywords(void **state) {
    g_autoptr(json_t) unknown = parse("{'optional': true, 'type': 'string'}");
    g_autoptr(json_t) misused = parse("{'type': 1}");
    Schema *schema = schema_new_lenient(unknown);
    g_autofree char *misfit = schema_misfit(schema, "1");
    assert_non_null(misfit);
    assert_null(schema_misfit(schema, "\"a\""));
    assert_null(schema_new_lenient(misused));
    schema_free(schema);
}

static void an_echo_and_an_unrelated_value_are_told_from_an_answer(void **state) {
    Schema *schema = schema_of("{'type': 'object', 'properties': {'a': {'type': 'number'}}}", NULL);
    g_autoptr(json_t) answer = parse("{'a': 1}");
    g_autoptr(json_t) echo = parse("{'type': 'object', 'properties': {'a': 1}}");
    g_autoptr(json_t) other = parse("{'b': 1}");
    g_autoptr(json_t) list = parse("[1]");
    assert_true(schema_is_echoed(schema, echo));
    assert_false(schema_is_echoed(schema, answer));
    assert_true(schema_is_unrelated(schema, other));
    assert_true(schema_is_unrelated(schema, list));
    assert_false(schema_is_unrelated(schema, answer));
    schema_free(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_keyword_takes_one_value_and_refuses_another),
        cmocka_unit_test(a_misfit_says_where_and_how),
        cmocka_unit_test(a_reference_to_itself_ends_at_the_limit),
        cmocka_unit_test(a_misused_keyword_is_named_with_its_place),
        cmocka_unit_test(a_lenient_schema_passes_over_only_unknown_keywords),
        cmocka_unit_test(an_echo_and_an_unrelated_value_are_told_from_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
