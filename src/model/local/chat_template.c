#include "model/local/chat_template.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

#define SYSTEM_PROBE "Reckon tries a system message"
#define USER_PROBE "Reckon tries a user message"
#define TOOL_PROBE "Reckon tries a tool"
#define RESULT_PROBE "Reckon tries a result"

struct ChatTemplate {
    JinjaTemplate *jinja;
    char *source;
    char *between_turns; // what it writes between two messages of the user, around a reply
    json_t *variables;
    char *users_variables; // those of them that the user gave, as JSON
    time_t now;
    bool lacks_system_role;
    bool takes_parts;     // and no plain string, as a message's content
    bool needs_reasoning; // with each of the assistant's messages
    bool has_switch;
    ToolSupport tool_support;
    const ThinkMarkers *markers;
    char *before_reply; // as its own empty think block shows it; NULL if it writes none
};

// Mistral's templates take only ids of nine letters and digits.
static void shorten_id(json_t *holder, const char *key) {
    if (json_text_at(holder, key))
        json_object_set_new(holder, key,
                            json_sprintf("c%08x", g_str_hash(json_text_at(holder, key))));
}

static void fit_to_template(const ChatTemplate *chat, json_t *turns) {
    const json_t *first = json_array_get(turns, 0);
    json_t *second = json_array_get(turns, 1);
    if (chat->lacks_system_role && second && g_str_equal(json_text_at(first, "role"), "system")) {
        json_object_set_new(second, "content",
                            json_sprintf("%s\n\n%s", json_text_at(first, "content"),
                                         json_text_at(second, "content")));
        json_array_remove(turns, 0);
    }
    for (size_t i = 0; i < json_array_size(turns); i++) {
        json_t *turn = json_array_get(turns, i);
        const json_t *calls = json_object_get(turn, "tool_calls");
        if (chat->takes_parts)
            json_object_set_new(
                turn, "content",
                json_pack("[{sssO}]", "type", "text", "text", json_object_get(turn, "content")));
        if (chat->needs_reasoning && g_str_equal(json_text_at(turn, "role"), "assistant"))
            json_object_set_new(turn, "reasoning_content", json_string(""));
        shorten_id(turn, "tool_call_id");
        for (size_t j = 0; j < json_array_size(calls); j++)
            shorten_id(json_array_get(calls, j), "id");
    }
}

// The engine's message ends with the cause, after a picture of the place.
static bool fail_with_cause(GError **error, ErrorCode code, const char *what, char *why) {
    const char *last_line = strrchr(g_strchomp(why), '\n');
    g_autofree char *cause =
        text_excerpt(last_line && strstr(last_line, "rror") ? last_line : why, 200);
    return fail(error, code, "the model's chat template %s (%s)", what, cause);
}

char *chat_template_render_turns(const ChatTemplate *chat, json_t *turns, json_t *tools,
                                 ThinkMode think, GError **error) {
    g_autoptr(json_t) variables =
        json_pack("{sbsO*}", "enable_thinking", think == THINK_ON, "tools", tools);
    fit_to_template(chat, turns);
    json_object_update(variables, chat->variables);
    json_object_set(variables, "messages", turns);
    g_autofree char *text = json_to_text(variables, 0);
    g_autofree char *why = NULL;
    char *prompt = jinja_render(chat->jinja, text, chat->now, &why);
    if (!prompt)
        fail_with_cause(error, ERROR_CALL, "refuses the messages", why);
    return prompt;
}

char *chat_template_render(const ChatTemplate *chat, const Request *request, GError **error) {
    g_autoptr(json_t) turns = json_array();
    for (guint i = 0; i < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        json_array_append_new(
            turns, json_pack("{ssss}", "role", role_name(message->role), "content", message->text));
    }
    return chat_template_render_turns(chat, turns, NULL, request->settings.think.mode, error);
}

// Has it write a tool, a call and its result, and sees which of them come through.
static ToolSupport try_tools(const ChatTemplate *chat) {
    g_autoptr(json_t) tools =
        json_pack("[{ss s{ss ss s{ss s{s{ssss} s{ssss}} s[s]}}}]", "type", "function", "function",
                  "name", "probe", "description", TOOL_PROBE, "parameters", "type", "object",
                  "properties", "text", "type", "string", "description", "Any", "count", "type",
                  "integer", "description", "Any", "required", "text");
    g_autoptr(json_t) arguments = json_pack("{sssi}", "text", "two words", "count", 3);
    g_autoptr(json_t) turns =
        json_pack("[{ssss} {ssss s[{ssss s{sssO}}]} {ssssssss}]", "role", "user", "content",
                  USER_PROBE, "role", "assistant", "content", "", "tool_calls", "id", "1", "type",
                  "function", "function", "name", "probe", "arguments", arguments, "role", "tool",
                  "content", RESULT_PROBE, "tool_call_id", "1", "name", "probe");
    g_autofree char *prompt = chat_template_render_turns(chat, turns, tools, THINK_OFF, NULL);
    char *reply = prompt && strstr(prompt, TOOL_PROBE) ? strstr(prompt, USER_PROBE) : NULL;
    if (!reply)
        return (ToolSupport){0};
    if (!strstr(reply, "two words")) // it leaves earlier calls to the text
        return (ToolSupport){strstr(prompt, "<tool_call>") != NULL};
    // One that expects arguments as a JSON text prints an object as Python would.
    bool is_written = strstr(reply, RESULT_PROBE) && !strstr(reply, "'text': 'two words'");
    return (ToolSupport){is_written, is_written};
}

// NULL unless the messages come through as they were written.
static char *try_messages(const ChatTemplate *chat, bool with_system, ThinkMode think,
                          GError **error) {
    g_autoptr(Request) request = request_new();
    request->settings.think.mode = think;
    if (with_system)
        request_add_message(request, ROLE_SYSTEM, SYSTEM_PROBE);
    request_add_message(request, ROLE_USER, USER_PROBE);
    g_autofree char *prompt = chat_template_render(chat, request, error);
    if (prompt && strstr(prompt, USER_PROBE) && (!with_system || strstr(prompt, SYSTEM_PROBE)))
        return g_steal_pointer(&prompt);
    if (prompt)
        fail(error, ERROR_MODEL, "the model's chat template leaves the user's message out");
    return NULL;
}

// NULL if it refuses a chat with an earlier reply.
static char *text_between_turns(const ChatTemplate *chat) {
    g_autoptr(Request) request = request_new();
    request_add_message(request, ROLE_USER, USER_PROBE);
    request_add_message(request, ROLE_ASSISTANT, "1");
    request_add_message(request, ROLE_USER, USER_PROBE);
    g_autofree char *prompt = chat_template_render(chat, request, NULL);
    g_auto(GStrv) parts = prompt ? g_strsplit(prompt, USER_PROBE, 3) : NULL;
    return parts ? g_strdup(g_strv_length(parts) == 3 ? parts[1] : prompt) : NULL;
}

static void find_markers(ChatTemplate *chat, const char *source, const char *prompt) {
    for (const ThinkMarkers *markers = think_markers; markers->open && !chat->markers; markers++)
        if (strstr(source, markers->open))
            chat->markers = markers;
    const char *close = chat->markers && !chat->markers->is_required
                            ? strstr(strstr(prompt, USER_PROBE), chat->markers->close)
                            : NULL;
    const char *after = close ? close + strlen(chat->markers->close) : NULL;
    chat->before_reply = after && text_is_blank(after) ? g_strdup(after) : NULL;
}

ChatTemplate *chat_template_new(const char *source, const char *bos, const char *eos,
                                json_t *variables, GError **error) {
    g_autoptr(ChatTemplate) chat = g_new0(ChatTemplate, 1);
    g_autofree char *why = NULL;
    chat->now = time(NULL);
    chat->variables = json_pack("{so so sb}", "bos_token", json_text_or_null(bos), "eos_token",
                                json_text_or_null(eos), "add_generation_prompt", true);
    json_object_update(chat->variables, variables);
    chat->users_variables = json_is_object(variables) ? json_to_text(variables, 0) : g_strdup("{}");
    if (!(chat->jinja = jinja_parse(source, &why))) {
        fail_with_cause(error, ERROR_MODEL, "is not valid Jinja", why);
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    g_autofree char *prompt = try_messages(chat, false, THINK_OFF, &failure);
    chat->takes_parts = !prompt;
    if (!prompt && !(prompt = try_messages(chat, false, THINK_OFF, NULL))) {
        fail(error, ERROR_MODEL, "%s", failure->message);
        return NULL;
    }
    g_autofree char *with_system = try_messages(chat, true, THINK_OFF, NULL);
    g_autofree char *thinking = try_messages(chat, false, THINK_ON, NULL);
    chat->has_switch = g_strcmp0(prompt, thinking) != 0;
    chat->lacks_system_role = !with_system;
    chat->source = g_strdup(source);
    chat->between_turns = text_between_turns(chat);
    chat->needs_reasoning = !chat->between_turns;
    if (chat->needs_reasoning)
        chat->between_turns = text_between_turns(chat);
    chat->tool_support = try_tools(chat);
    find_markers(chat, source, prompt);
    return g_steal_pointer(&chat);
}

void chat_template_free(ChatTemplate *chat) {
    if (!chat)
        return;
    jinja_free(chat->jinja);
    json_decref(chat->variables);
    g_free(chat->users_variables);
    g_free(chat->source);
    g_free(chat->between_turns);
    g_free(chat->before_reply);
    g_free(chat);
}

const ThinkMarkers *chat_template_markers(const ChatTemplate *chat) {
    return chat->markers;
}

ToolSupport chat_template_tool_support(const ChatTemplate *chat) {
    return chat->tool_support;
}

CallSyntax *chat_template_call_syntax(const ChatTemplate *chat, const ChatBody *body) {
    g_autofree char *tools = json_to_text(body->tools, 0);
    return call_syntax_new(chat->jinja, tools, chat->users_variables,
                           !json_is_false(chat_member(body, "parallel_tool_calls")));
}

bool chat_template_mentions(const ChatTemplate *chat, const char *text) {
    return strstr(chat->source, text) != NULL;
}

bool chat_template_frames_turns_with(const ChatTemplate *chat, const char *text) {
    return strstr(chat->between_turns ? chat->between_turns : chat->source, text) != NULL;
}

bool chat_template_has_switch(const ChatTemplate *chat) {
    return chat->has_switch;
}

const char *chat_template_before_reply(const ChatTemplate *chat, const ThinkMarkers *markers) {
    return markers == chat->markers && chat->before_reply ? chat->before_reply
                                                          : markers->before_reply;
}
