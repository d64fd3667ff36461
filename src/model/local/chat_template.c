#include "model/local/chat_template.h"

#include "base/error.h"
#include "base/text.h"
#include "model/local/jinja_shim.h"

#include <string.h>

#define SYSTEM_PROBE "Reckon tries a system message"
#define USER_PROBE "Reckon tries a user message"

struct ChatTemplate {
    JinjaTemplate *jinja;
    json_t *variables;
    time_t now;
    bool lacks_system_role;
    bool takes_parts;     // and no plain string, as a message's content
    bool needs_reasoning; // with each of the assistant's messages
    bool has_switch;
    const ThinkMarkers *markers;
    char *before_reply; // as its own empty think block shows it; NULL if it writes none
};

static json_t *messages_of(const ChatTemplate *chat, const Request *request) {
    json_t *messages = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        g_string_append(text, message->text);
        if (message->role == ROLE_SYSTEM && chat->lacks_system_role) {
            g_string_append(text, "\n\n");
            continue;
        }
        json_t *content = chat->takes_parts
                              ? json_pack("[{ssss}]", "type", "text", "text", text->str)
                              : json_string(text->str);
        const char *reasoning =
            message->role == ROLE_ASSISTANT && chat->needs_reasoning ? "" : NULL;
        json_array_append_new(messages,
                              json_pack("{ss so ss*}", "role", role_name(message->role), "content",
                                        content, "reasoning_content", reasoning));
        g_string_truncate(text, 0);
    }
    return messages;
}

// The engine's message ends with the cause, after a picture of the place.
static bool fail_with_cause(GError **error, ErrorCode code, const char *what, char *why) {
    const char *last_line = strrchr(g_strchomp(why), '\n');
    g_autofree char *cause =
        text_excerpt(last_line && strstr(last_line, "rror") ? last_line : why, 200);
    return fail(error, code, "the model's chat template %s (%s)", what, cause);
}

char *chat_template_render(const ChatTemplate *chat, const Request *request, GError **error) {
    g_autoptr(json_t) variables =
        json_pack("{sb}", "enable_thinking", request->settings.think.mode == THINK_ON);
    json_object_update(variables, chat->variables);
    json_object_set_new(variables, "messages", messages_of(chat, request));
    g_autofree char *text = json_to_text(variables, 0);
    g_autofree char *why = NULL;
    char *prompt = jinja_render(chat->jinja, text, chat->now, &why);
    if (!prompt)
        fail_with_cause(error, ERROR_CALL, "refuses the messages", why);
    return prompt;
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

static bool takes_examples(const ChatTemplate *chat) {
    g_autoptr(Request) request = request_new();
    request_add_message(request, ROLE_USER, USER_PROBE);
    request_add_message(request, ROLE_ASSISTANT, "Answer: 1");
    request_add_message(request, ROLE_USER, USER_PROBE);
    g_autofree char *prompt = chat_template_render(chat, request, NULL);
    return prompt != NULL;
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
    if (!(chat->jinja = jinja_parse(source, &why))) {
        fail_with_cause(error, ERROR_MODEL, "is not valid Jinja", why);
        return NULL;
    }
    g_autoptr(GError) fault = NULL;
    g_autofree char *prompt = try_messages(chat, false, THINK_OFF, &fault);
    chat->takes_parts = !prompt;
    if (!prompt && !(prompt = try_messages(chat, false, THINK_OFF, NULL))) {
        fail(error, ERROR_MODEL, "%s", fault->message);
        return NULL;
    }
    g_autofree char *with_system = try_messages(chat, true, THINK_OFF, NULL);
    g_autofree char *thinking = try_messages(chat, false, THINK_ON, NULL);
    chat->has_switch = g_strcmp0(prompt, thinking) != 0;
    chat->lacks_system_role = !with_system;
    chat->needs_reasoning = !takes_examples(chat);
    find_markers(chat, source, prompt);
    return g_steal_pointer(&chat);
}

void chat_template_free(ChatTemplate *chat) {
    if (!chat)
        return;
    jinja_free(chat->jinja);
    json_decref(chat->variables);
    g_free(chat->before_reply);
    g_free(chat);
}

const ThinkMarkers *chat_template_markers(const ChatTemplate *chat) {
    return chat->markers;
}

bool chat_template_has_switch(const ChatTemplate *chat) {
    return chat->has_switch;
}

const char *chat_template_before_reply(const ChatTemplate *chat, const ThinkMarkers *markers) {
    return markers == chat->markers && chat->before_reply ? chat->before_reply
                                                          : markers->before_reply;
}
