// A message must not write the tokens that frame a chat, such as <|im_end|>. A template makes one
// string of the framing and the messages, and the tokenizer cannot tell them apart. So before
// rendering, a break is put inside each marker that a message spells out. The prompt is then
// tokenized piece by piece between the breaks. The model sees the very characters of the message,
// as ordinary tokens.
#include "model/local/prompt_tokens.h"

#include "base/text.h"

#define BREAK "\uFDD0\uFDEF" // two of the characters that Unicode sets aside for such uses

// libllama finds a user-defined token in any text. Most are plain words, runs of spaces or HTML
// tags, but some models frame their turns with them, as gpt-oss does with <|start|>.
static bool is_marker(const LocalModel *model, llama_token token, Role role) {
    enum llama_token_attr attributes = llama_vocab_get_attr(model->vocab, token);
    const char *text = llama_vocab_get_text(model->vocab, token);
    if (text_is_blank(text) || !*g_utf8_next_char(text))
        return false;
    if (attributes & LLAMA_TOKEN_ATTR_CONTROL)
        return true;
    return (attributes & LLAMA_TOKEN_ATTR_USER_DEFINED) &&
           (chat_template_frames_turns_with(model->chat, text) ||
            (role == ROLE_USER && chat_template_mentions(model->chat, text)));
}

// A copy of the text, with the breaks. In the system's and the assistant's text, tokens such as
// <tool_call> and <think> are meant as they are, and only the markers of turns are broken.
static char *markers_break(const LocalModel *model, const char *text, Role role) {
    g_autoptr(GArray) tokens = local_model_tokenize(model, text, true);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    char *safe = g_strdup(text);
    for (guint i = 0; i < tokens->len; i++) {
        llama_token token = g_array_index(tokens, llama_token, i);
        if (!g_hash_table_add(seen, GINT_TO_POINTER(token)) || !is_marker(model, token, role))
            continue;
        const char *marker = llama_vocab_get_text(model->vocab, token);
        const char *rest = g_utf8_next_char(marker);
        g_autofree char *broken =
            g_strdup_printf("%.*s" BREAK "%s", (int)(rest - marker), marker, rest);
        g_auto(GStrv) parts = g_strsplit(safe, marker, -1);
        g_free(safe);
        safe = g_strjoinv(broken, parts);
    }
    return safe;
}

// Some tokenizers put a space before a text. A line break takes that space, and its tokens are
// dropped.
GArray *tokenize_after_line_break(const LocalModel *model, const char *text, bool controls) {
    g_autofree char *broken = g_strconcat("\n", text, NULL);
    g_autoptr(GArray) line_break = local_model_tokenize(model, "\n", controls);
    GArray *tokens = local_model_tokenize(model, broken, controls);
    return g_array_remove_range(tokens, 0, tokens_in_common(tokens, line_break));
}

static GArray *markers_tokenize(const LocalModel *model, const char *prompt) {
    g_auto(GStrv) pieces = g_strsplit(prompt, BREAK, -1);
    GArray *tokens = local_model_tokenize(model, *pieces ? *pieces : "", true);
    for (guint i = 1; *pieces && pieces[i]; i++) {
        g_autoptr(GArray) more = tokenize_after_line_break(model, pieces[i], true);
        g_array_append_vals(tokens, more->data, more->len);
    }
    return tokens;
}

// A copy, with the markers broken in every text in it.
static json_t *json_break_markers(const LocalModel *model, json_t *value, Role role) {
    g_autofree char *safe =
        json_is_string(value) ? markers_break(model, json_string_value(value), role) : NULL;
    json_t *copy = safe ? json_string(safe) : json_copy(value);
    const char *key;
    json_t *member;
    size_t index;
    json_object_foreach(value, key, member) {
        g_autofree char *safe_key = markers_break(model, key, role);
        json_object_del(copy, key);
        json_object_set_new(copy, safe_key, json_break_markers(model, member, role));
    }
    json_array_foreach(value, index, member) {
        json_array_set_new(copy, index, json_break_markers(model, member, role));
    }
    return copy;
}

// A tool's description and its results are trusted as little as a user's text.
static char *render_with_tools(const LocalModel *model, const Request *request) {
    g_autoptr(json_t) turns = chat_turns(request->chat, chat_template_tool_support(model->chat));
    for (size_t i = 0; i < json_array_size(turns); i++) {
        json_t *turn = json_array_get(turns, i);
        const char *name = json_text_at(turn, "role");
        Role role = g_str_equal(name, "assistant") ? ROLE_ASSISTANT
                    : g_str_equal(name, "system")  ? ROLE_SYSTEM
                                                   : ROLE_USER;
        json_array_set_new(turns, i, json_break_markers(model, turn, role));
    }
    g_autoptr(json_t) tools = json_break_markers(model, request->chat->tools, ROLE_USER);
    return chat_template_render_turns(model->chat, turns, tools, request->settings.think.mode,
                                      NULL);
}

// `last`, if given, stands in for the last message.
static char *render(const LocalModel *model, const Request *request, const char *last,
                    GError **error) {
    g_autoptr(Request) safe = request_new();
    safe->settings = request->settings;
    if (request->reply_start)
        safe->settings.think.mode = THINK_OFF;
    for (guint i = 0; i < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        bool is_replaced = last && i + 1 == request->messages->len;
        g_autofree char *text =
            markers_break(model, is_replaced ? last : message->text, message->role);
        request_add_message(safe, message->role, text);
    }
    return chat_template_render(model->chat, safe, error);
}

// Some templates write the first token themselves, and some leave it to the tokenizer.
static GArray *tokenize_prompt(const LocalModel *model, const char *text) {
    GArray *tokens = markers_tokenize(model, text);
    llama_token first = llama_vocab_bos(model->vocab);
    if (llama_vocab_get_add_bos(model->vocab) &&
        (!tokens->len || g_array_index(tokens, llama_token, 0) != first))
        g_array_prepend_val(tokens, first);
    return tokens;
}

static guint shared_length(const LocalModel *model, const Request *request, const GArray *tokens) {
    const char *prompt = request_prompt(request); // which masking a secret may have changed
    g_autofree char *start =
        g_utf8_make_valid(prompt, (gssize)strnlen(prompt, request->shared_bytes));
    g_autofree char *last = g_strconcat(start, "\u2400", NULL);
    g_autofree char *text = render(model, request, last, NULL);
    g_autoptr(GArray) other = text ? tokenize_prompt(model, text) : NULL;
    return other ? tokens_in_common(tokens, other) : 0;
}

// A reply that has begun comes after any think block, so one that is due is left empty.
static void add_reply_start(PromptTokens *prompt, const LocalModel *model, const char *rendered,
                            const char *reply_start) {
    g_autoptr(GString) text = g_string_new(rendered);
    const ThinkMarkers *block = prompt->open_block;
    const ThinkMarkers *known = chat_template_markers(model->chat);
    if (!block && !prompt->has_closed_block && known && known->is_required) {
        block = known;
        g_string_append(text, block->open);
    }
    if (block)
        g_string_append_printf(text, "%s%s", block->close,
                               chat_template_before_reply(model->chat, block));
    g_autofree char *safe = markers_break(model, reply_start, ROLE_USER);
    g_string_append(text, safe);
    *prompt = (PromptTokens){tokenize_prompt(model, text->str), .has_closed_block = true};
}

static bool tokenize_with_reply(PromptTokens *prompt, const LocalModel *model,
                                const Request *request, GError **error) {
    g_autoptr(Request) question = request_new();
    question->settings = request->settings;
    for (guint i = 0; i + 1 < request->messages->len; i++)
        request_add_message(question, request_message(request, i)->role,
                            request_message(request, i)->text);
    g_autofree char *text = render(model, question, NULL, error);
    if (!text)
        return false;
    GArray *tokens = tokenize_prompt(model, text);
    *prompt = (PromptTokens){tokens, tokens->len};
    g_autoptr(GArray) reply = tokenize_after_line_break(model, request_prompt(request), false);
    g_array_append_vals(tokens, reply->data, reply->len);
    return true;
}

bool prompt_tokens_init(PromptTokens *prompt, const LocalModel *model, const Request *request,
                        GError **error) {
    bool wants_states = request->want == WANT_HIDDEN;
    if (wants_states &&
        request_message(request, request->messages->len - 1)->role == ROLE_ASSISTANT)
        return tokenize_with_reply(prompt, model, request, error);
    // A template may refuse what only some of its kind do, such as two calls in one turn.
    g_autofree char *text = request_tools(request) && chat_template_tool_support(model->chat).tools
                                ? render_with_tools(model, request)
                                : NULL;
    if (!text)
        text = render(model, request, NULL, error);
    if (!text)
        return false;
    *prompt = (PromptTokens){0};
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    for (const ThinkMarkers *markers = think_markers; markers->open; markers++) {
        prompt->has_closed_block |= g_str_has_suffix(trimmed, markers->close);
        if (g_str_has_suffix(trimmed, markers->open))
            prompt->open_block = markers;
    }
    if (request->reply_start)
        add_reply_start(prompt, model, text, request->reply_start);
    else
        prompt->tokens = tokenize_prompt(model, text);
    if (model->sharing == SHARE_CHECKPOINTS || wants_states)
        prompt->shared = shared_length(model, request, prompt->tokens);
    return true;
}

void prompt_tokens_clear(PromptTokens *prompt) {
    g_clear_pointer(&prompt->tokens, g_array_unref);
}
