#include "harness.h"

#include "model/chat/chat_body.h"

static const struct {
    const char *reply;
    guint count;                          // of calls; with none, the reply stays as it is
    const char *words, *name, *arguments; // the last two of the first call
} cases[] = {
    {"Sure.\n<tool_call>\n{\"name\": \"f\", \"arguments\": {\"s\": \"}\"}}\n</tool_call>", 1,
     "Sure.", "f", "{\"s\":\"}\"}"},
    {"<tool_call>[{\"name\": \"f\", \"arguments\": {}}]</tool_call>", 1, "", "f", "{}"},
    {"<tool_call>{\"name\": \"f\"}</tool_call>\n<tool_call>{\"name\": \"g\"}", 2, "", "f", "{}"},
    {"<tool_call>{\"arguments\": {\"s\": \"`</tool_call>\"}, \"name\": \"f\"}</tool_call>", 1, "",
     "f", "{\"s\":\"`</tool_call>\"}"},
    {"```xml\n<tool_call>{\"name\": \"f\"}</tool_call>\n```", 1, "", "f", "{}"},
    {"```py\nx = 1\n```\n<tool_call>{\"name\": \"f\"}", 1, "```py\nx = 1\n```", "f", "{}"},
    {"<tool_call>{\"name\": \"g\", \"arguments\": {\"n\": }", 1, "", "g",
     "{\"name\": \"g\", \"arguments\": {\"n\": }"},
    {"```json\n{\"name\": \"f\", \"parameters\": {\"n\": 0.1}}\n```", 1, "", "f", "{\"n\":0.1}"},
    {" {\"arguments\": \"{}\", \"name\": \"f\"}; {\"name\": \"f\"}\n", 2, "", "f", "{}"},
    {"[{\"type\": \"function\", \"function\": {\"name\": \"f\", \"arguments\": {}}}]", 1, "", "f",
     "{}"},
    {"A person: {\"name\": \"Ann\", \"age\": 3} <b>é</b>"},
    {"Send {\"name\": \"f\", \"parameters\": {}}"},
    {"{\"name\": \"f\", \"parameters\": {}} is how a call looks."},
    {"{\"name\": \"g\", \"arguments\": {}}"},
    {"{\"name\": \"f\", \"version\": 2}"},
    {"{\"name\": \"f\", \"description\": \"d\", \"parameters\": {}}"},
    {"Write `<tool_call>{\"name\": \"f\"}</tool_call>` to call it."},
    {"The tag <tool_call> opens a call, as in {\"name\": \"f\"}"},
    {"[]"},
    {""},
};

static void calls_are_read_and_nothing_of_them_is_relayed(void **unused) {
    g_autoptr(json_t) tools = json_pack("[{s{ss}}]", "function", "name", "f");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup(cases[i].reply);
        g_autoptr(json_t) calls = tool_text_take_calls(text, tools);
        assert_string_equal(text, cases[i].count ? cases[i].words : cases[i].reply);
        assert_int_equal(json_array_size(calls), cases[i].count);
        if (!calls)
            continue;
        assert_string_equal(function_name(json_array_get(calls, 0)), cases[i].name);
        assert_string_equal(
            json_string_value(function_member(json_array_get(calls, 0), "arguments")),
            cases[i].arguments);
        for (size_t length = 0; cases[i].reply[length]; length++) {
            g_autofree char *start = g_strndup(cases[i].reply, length);
            assert_in_range(tool_text_plain_length(start), 0, strlen(text));
        }
    }
}

static void words_and_code_are_not_held_back(void **unused) {
    const char *texts[] = {"a < b, [1] and {x}", "```c\nint a[] = {1};", "{\"city\": 1", "[1, 2"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_int_equal(tool_text_plain_length(texts[i]), strlen(texts[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_read_and_nothing_of_them_is_relayed),
        cmocka_unit_test(words_and_code_are_not_held_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
