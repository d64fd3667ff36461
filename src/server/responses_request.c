// A model behind a chat completion knows only functions, in one flat list. So a tool in a namespace
// gets that as a prefix, a custom tool becomes a function of one string, and a search for tools
// that the client runs becomes a function too. Tools that OpenAI would run itself are left out.
#include "server/responses_request.h"

#include "base/json_exact.h"
#include "base/text.h"

#include <string.h>

#define TOOL_SEARCH "tool_search"

// Codex names no limit, writes whole files in a call, and takes a reply that is cut for a failure.
enum { AGENT_REPLY_TOKENS = 16384 };

// What a hosted tool leaves in a history. The messages after it say what came of it.
static const char hosted_items[] = "web_search_call file_search_call image_generation_call "
                                   "code_interpreter_call mcp_call mcp_list_tools";

// Services take 64 characters. A hash keeps the longer names apart, and the same on every turn.
static char *flat_name(const char *space, const char *name) {
    enum { LONGEST = 64, HASHED = 8 };
    if (text_is_blank(space) || !name)
        return g_strdup(name);
    g_autofree char *whole =
        g_strconcat(space, g_str_has_suffix(space, "__") ? "" : "__", name, NULL);
    g_strcanon(whole, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
    if (strlen(whole) <= LONGEST)
        return g_steal_pointer(&whole);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    return g_strdup_printf("%.*s_%s", HASHED, hash, whole + strlen(whole) - (LONGEST - HASHED - 1));
}

// Of a tool, a call or a choice.
static char *function_name_of(const json_t *holder, const char *space) {
    if (has_type(holder, TOOL_SEARCH) || has_type(holder, "tool_search_call"))
        return g_strdup(TOOL_SEARCH);
    return flat_name(space ? space : json_text_at(holder, "namespace"),
                     json_text_at(holder, "name"));
}

static json_t *parameters_of_custom(const json_t *tool) {
    const json_t *format = member(tool, "format");
    const char *syntax = json_text_at(format, "syntax");
    const char *grammar = json_text_at(format, "definition");
    return json_pack("{ss s{s{ss so}} s[s]}", "type", "object", "properties", "input", "type",
                     "string", "description",
                     syntax && grammar ? json_sprintf("The tool's input, in this %s grammar:\n%s",
                                                      syntax, grammar)
                                       : json_string("The tool's input."),
                     "required", "input");
}

// `preface` goes before its description, and may be NULL.
static json_t *function_of(const json_t *tool, const char *name, const char *preface) {
    const char *own = json_text_at(tool, "description");
    g_autofree char *description =
        preface && own ? g_strconcat(preface, "\n\n", own, NULL) : g_strdup(own ? own : preface);
    return json_pack("{ss s{ss* ss* so* sO*}}", "type", "function", "function", "name", name,
                     "description", description, "parameters",
                     has_type(tool, "custom") ? parameters_of_custom(tool)
                                              : json_incref(member(tool, "parameters")),
                     "strict", member(tool, "strict"));
}

static bool is_run_by_client(const json_t *tool) {
    return has_type(tool, "function") || has_type(tool, "custom") ||
           (has_type(tool, TOOL_SEARCH) &&
            g_strcmp0(json_text_at(tool, "execution"), "client") == 0);
}

// `functions` has the tools so far, by name. A later definition of a tool replaces the earlier.
static bool add_tool(ChatTranslation *translation, json_t *functions, const json_t *tool,
                     const char *space, const char *preface, Rejection *rejection) {
    const char *type = json_text_at(tool, "type");
    if (!type)
        return INVALID("tools", "each of 'tools' needs a 'type'");
    if (!is_run_by_client(tool)) {
        translation_leave_out_tool(translation, type);
        return true;
    }
    g_autofree char *name = function_name_of(tool, space);
    if (text_is_blank(name))
        return INVALID("tools", "a tool of the type '%s' needs a 'name'", type);
    g_autoptr(json_t) origin =
        json_pack("{ss sO* ss*}", "type", type, "name", member(tool, "name"), "namespace", space);
    const json_t *earlier = member(translation->tool_origins, name);
    if (earlier && !json_equal(earlier, origin))
        return INVALID("tools", "two different tools would both be called '%s'; rename one", name);
    json_object_set(translation->tool_origins, name, origin);
    json_object_set_new(functions, name, function_of(tool, name, preface));
    return true;
}

// A namespace's description is said once, with its first tool.
static bool add_tools(ChatTranslation *translation, json_t *functions, const json_t *tools,
                      Rejection *rejection) {
    if (tools && !json_is_array(tools))
        return INVALID("tools", "'tools' must be a list");
    for (size_t i = 0; i < json_array_size(tools); i++) {
        const json_t *tool = json_array_get(tools, i);
        const json_t *inner = has_type(tool, "namespace") ? member(tool, "tools") : NULL;
        if (!inner && !add_tool(translation, functions, tool, NULL, NULL, rejection))
            return false;
        for (size_t k = 0; k < json_array_size(inner); k++)
            if (!add_tool(translation, functions, json_array_get(inner, k),
                          json_text_at(tool, "name"), k ? NULL : json_text_at(tool, "description"),
                          rejection))
                return false;
    }
    return true;
}

// NULL for a part that is neither text nor an image.
static json_t *part_of(const json_t *part) {
    const char *text = json_text_at(part, member(part, "refusal") ? "refusal" : "text");
    return text                            ? text_part_new(text)
           : has_type(part, "input_image") ? image_part_new(json_text_at(part, "image_url"))
                                           : NULL;
}

static bool add_message(ChatTranslation *translation, const json_t *item, size_t index,
                        Rejection *rejection) {
    const json_t *content = member(item, "content");
    if (!json_is_string(content) && !json_is_array(content))
        return INVALID("input", "input[%zu] needs 'content': a string, or a list of parts", index);
    g_autoptr(json_t) parts = json_pack(
        "[o*]", json_is_string(content) ? text_part_new(json_string_value(content)) : NULL);
    for (size_t i = 0; i < json_array_size(content); i++)
        if (json_array_append_new(parts, part_of(json_array_get(content, i))) != 0)
            return UNSUPPORTED("input",
                               "input[%zu].content[%zu] is not text or an image, which is not "
                               "supported",
                               index, i);
    translation_add_message(translation, json_text_at(item, "role"), g_steal_pointer(&parts));
    return true;
}

static void add_output(ChatTranslation *translation, const json_t *item) {
    const json_t *output = member(item, "output");
    json_t *parts = json_array();
    if (!json_is_array(output))
        json_array_append_new(parts, text_part_new(json_string_value(output)));
    for (size_t i = 0; i < json_array_size(output); i++)
        json_array_append_new(parts, result_part(part_of(json_array_get(output, i))));
    translation_add_result(translation, json_text_at(item, "call_id"), parts);
}

static void add_call(ChatTranslation *translation, const json_t *item) {
    g_autofree char *name = function_name_of(item, NULL);
    g_autoptr(json_t) arguments = has_type(item, "custom_tool_call")
                                      ? json_pack("{sO*}", "input", member(item, "input"))
                                      : json_incref(member(item, "arguments"));
    translation_add_call(translation, json_text_at(item, "call_id"), name,
                         json_is_object(arguments) ? json_to_exact_text(arguments, 0)
                                                   : g_strdup(json_string_value(arguments)));
}

// The tools that the search found are offered from then on, and its result is their names.
static bool add_found_tools(ChatTranslation *translation, json_t *functions, const json_t *item,
                            Rejection *rejection) {
    g_autoptr(json_t) found = json_object();
    if (!add_tools(translation, found, member(item, "tools"), rejection))
        return false;
    json_object_update(functions, found);
    json_t *parts = json_array();
    const char *name;
    json_t *function;
    json_object_foreach(found, name, function) {
        json_array_append_new(parts, text_part_new(name));
    }
    if (json_text_at(item, "call_id"))
        translation_add_result(translation, json_text_at(item, "call_id"), json_incref(parts));
    json_decref(parts);
    return true;
}

static void add_reasoning(ChatTranslation *translation, const json_t *item) {
    const json_t *parts =
        member(item, json_array_size(member(item, "content")) ? "content" : "summary");
    for (size_t i = 0; i < json_array_size(parts); i++)
        translation_add_reasoning(translation, json_text_at(json_array_get(parts, i), "text"),
                                  NULL);
    translation_add_reasoning(translation, NULL, json_text_at(item, "encrypted_content"));
}

static bool add_item(ChatTranslation *translation, json_t *functions, const json_t *item,
                     size_t index, Rejection *rejection) {
    const char *type = json_text_at(item, "type");
    if (!type || g_str_equal(type, "message"))
        return add_message(translation, item, index, rejection);
    if (g_str_equal(type, "additional_tools"))
        return add_tools(translation, functions, member(item, "tools"), rejection);
    if (g_str_equal(type, "tool_search_output"))
        return add_found_tools(translation, functions, item, rejection);
    if (g_str_equal(type, "tool_search_call") && !member(item, "call_id")) // a hosted one
        return true;
    if (text_has_word("function_call custom_tool_call tool_search_call", type))
        add_call(translation, item);
    else if (text_has_word("function_call_output custom_tool_call_output", type))
        add_output(translation, item);
    else if (g_str_equal(type, "reasoning"))
        add_reasoning(translation, item);
    else if (!text_has_word(hosted_items, type))
        return UNSUPPORTED("input", "input[%zu] has the type '%s', which is not supported", index,
                           type);
    return true;
}

static bool add_input(ChatTranslation *translation, json_t *functions, Rejection *rejection) {
    const json_t *input = member(translation->given, "input");
    const json_t *instructions = member(translation->given, "instructions");
    if (instructions && !json_is_string(instructions))
        return INVALID("instructions", "'instructions' must be a text");
    if (json_string_length(instructions))
        translation_add_message(translation, "system",
                                json_pack("[o]", text_part_new(json_string_value(instructions))));
    if (json_is_string(input))
        translation_add_message(translation, "user",
                                json_pack("[o]", text_part_new(json_string_value(input))));
    else if (!json_array_size(input))
        return INVALID("input", "'input' must be a text or a list of items");
    for (size_t i = 0; i < json_array_size(input); i++)
        if (!add_item(translation, functions, json_array_get(input, i), i, rejection))
            return false;
    translation_end_messages(translation);
    return true;
}

// A choice of `allowed_tools` narrows the list.
static void set_tools(ChatTranslation *translation, json_t *functions) {
    json_t *choice = member(translation->given, "tool_choice");
    bool is_narrowed = has_type(choice, "allowed_tools");
    g_autoptr(json_t) offered = is_narrowed ? json_object() : json_incref(functions);
    for (size_t i = 0; is_narrowed && i < json_array_size(member(choice, "tools")); i++) {
        g_autofree char *name = function_name_of(json_array_get(member(choice, "tools"), i), NULL);
        if (name && member(functions, name))
            json_object_set(offered, name, member(functions, name));
    }
    g_autoptr(json_t) tools = json_array();
    const char *key;
    json_t *function;
    json_object_foreach(offered, key, function) {
        json_array_append(tools, function);
    }
    translation_set(translation, "tools", json_array_size(tools) ? json_incref(tools) : NULL);
    g_autofree char *named = function_name_of(choice, NULL);
    translation_set(translation, "tool_choice",
                    named ? json_pack("{sss{ss}}", "type", "function", "function", "name", named)
                          : json_incref(is_narrowed ? member(choice, "mode") : choice));
}

// A chat completion keeps all but the type in a member that is named after it.
static json_t *response_format_of(json_t *format) {
    if (!has_type(format, "json_schema"))
        return json_incref(format);
    json_t *inner = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(format, key, value) {
        if (!json_is_null(value) && !g_str_equal(key, "type"))
            json_object_set(inner, key, value);
    }
    return json_pack("{ssso}", "type", "json_schema", "json_schema", inner);
}

bool responses_translate(ChatTranslation *translation, Rejection *rejection) {
    static const char *const stateful[] = {
        "previous_response_id", "conversation",       "prompt", "background",
        "top_logprobs",         "context_management", NULL};
    const json_t *given = translation->given;
    const json_t *reasoning = member(given, "reasoning");
    const json_t *text = member(given, "text");
    translation_copy_members(
        translation, "model stream temperature top_p parallel_tool_calls user seed budget store",
        "input instructions tools tool_choice max_output_tokens reasoning text include metadata");
    translation_set(translation, "max_completion_tokens",
                    json_incref(member(given, "max_output_tokens")));
    translation_set(translation, "reasoning_effort", json_incref(member(reasoning, "effort")));
    translation_set(translation, "verbosity", json_incref(member(text, "verbosity")));
    translation_set(translation, "response_format", response_format_of(member(text, "format")));
    const char *summary = json_text_at(reasoning, "summary");
    translation->shows_reasoning = summary && !g_str_equal(summary, "none");
    g_autoptr(json_t) functions = json_object();
    if (!refuse_members(given, stateful, rejection) ||
        !add_tools(translation, functions, member(given, "tools"), rejection) ||
        !add_input(translation, functions, rejection))
        return false;
    set_tools(translation, functions);
    if (member(translation->body, "tools") && !member(given, "max_output_tokens"))
        translation_set(translation, "max_completion_tokens", json_integer(AGENT_REPLY_TOKENS));
    return true;
}
