// Reads tool calls from the text of a reply, for a model whose own syntax is not known: one behind
// a service that did not parse them, a program's own, or one that was told the form by
// flatten_chat.c.
//
// A call is a JSON object with a name and arguments. It counts in two places: after a <tool_call>
// tag that is not quoted as code, or as the whole reply, which may be fenced. The same object among
// other words is only text.

#include "base/fence.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "model/chat/chat_body.h"

#include <string.h>

#define TAG "<tool_call>"
#define SPACE " \t\r\n"

static const char *skip(const char *text, const char *characters) {
    return text + strspn(text, characters);
}

// Whether the text starts with the word, or may do so once it has grown.
static bool may_start_with(const char *text, const char *word) {
    return strncmp(text, word, strnlen(text, strlen(word))) == 0;
}

static const char *past_opening_fence(const char *text) {
    text = skip(text, SPACE);
    return may_start_with(text, FENCE) ? skip(skip(skip(text, "`"), G_CSET_a_2_z "_"), SPACE)
                                       : text;
}

// Whether the text starts with a call's JSON, or may do so once it has grown.
static bool may_be_json_call(const char *text) {
    static const char *const keys[] = {"\"name\"", "\"arguments\"", "\"parameters\"",
                                       "\"type\"", "\"function\"",  "\"id\""};
    text = skip(text + (*text == '['), SPACE);
    for (size_t i = 0; *text == '{' && i < G_N_ELEMENTS(keys); i++)
        if (may_start_with(skip(text + 1, SPACE), keys[i]))
            return true;
    return !*text;
}

static bool may_be_tagged_call(const char *text) {
    return may_start_with(text, TAG) &&
           may_be_json_call(skip(text + strnlen(text, strlen(TAG)), SPACE));
}

// The first tag outside backticks that a call may follow, or else the end of the text.
static const char *find_tag(const char *text) {
    for (bool is_quoted = false; *text; text++) {
        is_quoted ^= *text == '`';
        if (*text == '<' && !is_quoted && may_be_tagged_call(text))
            break;
    }
    return text;
}

gsize tool_text_plain_length(const char *text) {
    const char *start = past_opening_fence(text);
    gsize length = may_be_tagged_call(start) ? 0 : (gsize)(find_tag(text) - text);
    while (length && strchr(SPACE, text[length - 1]))
        length--;
    return may_be_json_call(start) ? 0 : length;
}

// Returns false for JSON of another kind, such as a tool's description.
static bool add_call(json_t *calls, const json_t *object) {
    if (json_is_object(json_object_get(object, "function")))
        object = json_object_get(object, "function");
    const json_t *arguments = json_object_get(object, "arguments");
    if (!arguments)
        arguments = json_object_get(object, "parameters");
    if (!json_text_at(object, "name") || json_object_get(object, "description") ||
        (!arguments && json_object_size(object) > 1) || json_array_size(calls) >= LIMIT_TOOLS)
        return false;
    char *text = json_is_string(arguments) ? g_strdup(json_string_value(arguments))
                 : arguments               ? json_to_exact_text(arguments, 0)
                                           : g_strdup("{}");
    json_array_append_new(calls, call_new(NULL, json_text_at(object, "name"), text));
    return true;
}

// Adds the calls that follow one another from the text's start, alone or in lists. Returns the
// rest.
static const char *read_json_calls(json_t *calls, const char *text) {
    for (bool goes_on = true; goes_on;) {
        json_error_t place;
        g_autoptr(json_t) value = json_loads(text, JSON_DISABLE_EOF_CHECK, &place);
        g_autoptr(json_t) list =
            json_is_array(value) ? json_incref(value) : json_pack("[O*]", value);
        goes_on = json_array_size(list) > 0;
        for (size_t i = 0; goes_on && i < json_array_size(list); i++)
            goes_on = add_call(calls, json_array_get(list, i));
        if (goes_on)
            text = skip(text + place.position, SPACE ",;");
    }
    return text;
}

// What follows a tag was meant as a call, so one that is badly written is kept for its check.
static void read_tagged_calls(json_t *calls, const char *tag) {
    PATTERN(named, "\"name\"\\s*:\\s*\"([^\"\\n]{1,128})\"");
    for (int tags = 0; g_str_has_prefix(tag, TAG) && tags < LIMIT_TOOLS; tags++) {
        const char *body = skip(tag + strlen(TAG), SPACE);
        const char *rest = read_json_calls(calls, body);
        const char *close = strstr(body, "</tool_call>");
        g_autofree char *written = g_strndup(body, close ? (gsize)(close - body) : strlen(body));
        g_autofree char *name = rest == body ? pattern_first(&named, written, 1) : NULL;
        if (name)
            json_array_append_new(calls, call_new(NULL, name, g_steal_pointer(&written)));
        tag = find_tag(rest);
    }
}

// With no tag, only calls of offered tools count, and nothing else may stand beside them.
static void read_whole_reply(json_t *calls, const char *start, const json_t *tools) {
    bool is_calls = !*skip(read_json_calls(calls, start), SPACE "`");
    for (size_t i = 0; is_calls && i < json_array_size(calls); i++)
        is_calls = tools_find(tools, function_name(json_array_get(calls, i))) != NULL;
    if (!is_calls)
        json_array_clear(calls);
}

json_t *tool_text_take_calls(char *text, const json_t *tools) {
    g_autoptr(json_t) calls = json_array();
    const char *start = past_opening_fence(text);
    if (may_be_json_call(start)) {
        g_autofree char *marked = json_mark_numbers(start, false);
        read_whole_reply(calls, marked, tools);
    }
    if (!json_array_size(calls)) {
        g_autofree char *marked =
            json_mark_numbers(may_be_tagged_call(start) ? start : find_tag(text), false);
        read_tagged_calls(calls, marked);
    }
    if (!json_array_size(calls))
        return NULL;
    text[tool_text_plain_length(text)] = '\0';
    return g_steal_pointer(&calls);
}
