#include "model/local/prompt_tokens.h"

#include <string.h>

// A zero-width space inside each control token keeps a message from ending its own turn.
static char *without_controls(const LocalModel *model, const char *text) {
    g_autoptr(GArray) tokens = local_model_tokenize(model, text, true);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    char *safe = g_strdup(text);
    for (guint i = 0; i < tokens->len; i++) {
        llama_token token = g_array_index(tokens, llama_token, i);
        const char *control = llama_vocab_get_text(model->vocab, token);
        if (!llama_vocab_is_control(model->vocab, token) || !*control ||
            !g_hash_table_add(done, (char *)control))
            continue;
        const char *rest = g_utf8_next_char(control);
        g_autofree char *broken =
            g_strdup_printf("%.*s\u200b%s", (int)(rest - control), control, rest);
        g_auto(GStrv) parts = g_strsplit(safe, control, -1);
        g_free(safe);
        safe = g_strjoinv(broken, parts);
    }
    return safe;
}

// A copy, with every text in it made safe.
static json_t *json_without_controls(const LocalModel *model, json_t *value) {
    g_autofree char *safe =
        json_is_string(value) ? without_controls(model, json_string_value(value)) : NULL;
    json_t *copy = safe ? json_string(safe) : json_copy(value);
    const char *key;
    json_t *member;
    size_t index;
    json_object_foreach(value, key, member) {
        g_autofree char *safe_key = without_controls(model, key);
        json_object_del(copy, key);
        json_object_set_new(copy, safe_key, json_without_controls(model, member));
    }
    json_array_foreach(value, index, member) {
        json_array_set_new(copy, index, json_without_controls(model, member));
    }
    return copy;
}

static char *render_with_tools(const LocalModel *model, const Request *request) {
    g_autoptr(json_t) given = chat_turns(request->chat, chat_template_tool_support(model->chat));
    g_autoptr(json_t) turns = json_without_controls(model, given);
    g_autoptr(json_t) tools = json_without_controls(model, request->chat->tools);
    return chat_template_render_turns(model->chat, turns, tools, request->settings.think.mode,
                                      NULL);
}

// `last`, if given, stands in for the last message.
static char *render(const LocalModel *model, const Request *request, const char *last,
                    GError **error) {
    g_autoptr(Request) safe = request_new();
    safe->settings = request->settings;
    for (guint i = 0; i < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        g_autofree char *text =
            without_controls(model, last && i + 1 == request->messages->len ? last : message->text);
        request_add_message(safe, message->role, text);
    }
    return chat_template_render(model->chat, safe, error);
}

// Some templates write the first token themselves, and some leave it to the tokenizer.
static GArray *tokenize_prompt(const LocalModel *model, const char *text) {
    GArray *tokens = local_model_tokenize(model, text, true);
    llama_token first = llama_vocab_bos(model->vocab);
    if (llama_vocab_get_add_bos(model->vocab) &&
        (!tokens->len || g_array_index(tokens, llama_token, 0) != first))
        g_array_prepend_val(tokens, first);
    return tokens;
}

guint tokens_in_common(const GArray *first, const GArray *second) {
    guint length = 0;
    while (length < MIN(first->len, second->len) &&
           g_array_index(first, llama_token, length) == g_array_index(second, llama_token, length))
        length++;
    return length;
}

static guint shared_length(const LocalModel *model, const Request *request, const GArray *tokens) {
    g_autofree char *text = render(model, request, "\u2400", NULL);
    g_autoptr(GArray) other = text ? tokenize_prompt(model, text) : NULL;
    return other ? tokens_in_common(tokens, other) : 0;
}

bool prompt_tokens_init(PromptTokens *prompt, const LocalModel *model, const Request *request,
                        GError **error) {
    // A template may refuse what only some of its kind do, such as two calls in one turn.
    g_autofree char *text = request_tools(request) && chat_template_tool_support(model->chat).tools
                                ? render_with_tools(model, request)
                                : NULL;
    if (!text)
        text = render(model, request, NULL, error);
    if (!text)
        return false;
    *prompt = (PromptTokens){tokenize_prompt(model, text)};
    if (model->sharing == SHARE_CHECKPOINTS)
        prompt->shared = shared_length(model, request, prompt->tokens);
    g_strchomp(text);
    for (const ThinkMarkers *markers = think_markers; markers->open; markers++) {
        prompt->has_closed_block |= g_str_has_suffix(text, markers->close);
        if (g_str_has_suffix(text, markers->open))
            prompt->open_block = markers;
    }
    return true;
}

void prompt_tokens_clear(PromptTokens *prompt) {
    g_clear_pointer(&prompt->tokens, g_array_unref);
}
