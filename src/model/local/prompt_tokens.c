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

// A tool's description and its results are trusted as little as a user's text. `more` is a list of
// turns to add, and may be NULL.
static char *render_with_tools(const LocalModel *model, const Request *request, json_t *more) {
    g_autoptr(json_t) turns = chat_turns(request->chat, chat_template_tool_support(model->chat));
    for (size_t i = 0; i < json_array_size(turns); i++) {
        json_t *turn = json_array_get(turns, i);
        const char *name = json_text_at(turn, "role");
        Role role = g_str_equal(name, "assistant") ? ROLE_ASSISTANT
                    : g_str_equal(name, "system")  ? ROLE_SYSTEM
                                                   : ROLE_USER;
        json_array_set_new(turns, i, json_break_markers(model, turn, role));
    }
    json_array_extend(turns, more);
    g_autoptr(json_t) tools = json_break_markers(model, request->chat->tools, ROLE_USER);
    return chat_template_render_turns(model->chat, turns, tools, request->settings.think.mode,
                                      NULL);
}

// NULL if the tools are to be described in Reckon's words: the template has no place for them, its
// calls cannot be read, or it refuses this chat, as some do one with two calls in a turn. A call
// that is required is held to plain JSON, and needs no syntax of the model's.
static char *render_offering_tools(const LocalModel *model, const Request *request,
                                   NativeCalls **native) {
    ToolSupport support = chat_template_tool_support(model->chat);
    if (!request_tools(request) || !support.tools)
        return NULL;
    if (support.calls && !request->chat->must_call &&
        !(*native = native_calls_new(model, request->chat)))
        return NULL;
    return render_with_tools(model, request, NULL);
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

// Takes the other prompt, which may be NULL.
static guint length_in_common(const LocalModel *model, const GArray *tokens, char *prompt) {
    g_autofree char *text = prompt;
    g_autoptr(GArray) other = text ? tokenize_prompt(model, text) : NULL;
    return other ? tokens_in_common(tokens, other) : 0;
}

static guint shared_length(const LocalModel *model, const Request *request, const GArray *tokens) {
    const char *prompt = request_prompt(request); // which masking a secret may have changed
    g_autofree char *start =
        g_utf8_make_valid(prompt, (gssize)strnlen(prompt, request->shared_bytes));
    g_autofree char *last = g_strconcat(start, "\u2400", NULL);
    return length_in_common(model, tokens, render(model, request, last, NULL));
}

// A request with the settings and the first `count` messages of another.
static Request *copy_messages(const Request *request, guint count) {
    Request *copy = request_new();
    copy->settings = request->settings;
    for (guint i = 0; i < count; i++)
        request_add_message(copy, request_message(request, i)->role,
                            request_message(request, i)->text);
    return copy;
}

// Has the template write the conversation one turn further on.
static void find_next_turn(PromptTokens *prompt, const LocalModel *model, const Request *request,
                           bool template_has_tools) {
    if (!template_has_tools) {
        g_autoptr(Request) longer = copy_messages(request, request->messages->len);
        request_add_message(longer, ROLE_ASSISTANT, "1");
        request_add_message(longer, ROLE_USER, "2");
        prompt->next_turn[0] =
            length_in_common(model, prompt->tokens, render(model, longer, NULL, NULL));
        return;
    }
    g_autoptr(json_t) words = json_pack("[{ssss} {ssss}]", "role", "assistant", "content", "1",
                                        "role", "user", "content", "2");
    prompt->next_turn[0] =
        length_in_common(model, prompt->tokens, render_with_tools(model, request, words));
    if (!chat_template_tool_support(model->chat).calls)
        return;
    const char *name = function_name(json_array_get(request_tools(request), 0));
    g_autoptr(json_t) call =
        json_pack("[{ssss s[{ssss s{sss{}}}]} {ssssssss}]", "role", "assistant", "content", "",
                  "tool_calls", "id", "1", "type", "function", "function", "name", name,
                  "arguments", "role", "tool", "content", "2", "tool_call_id", "1", "name", name);
    prompt->next_turn[1] =
        length_in_common(model, prompt->tokens, render_with_tools(model, request, call));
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
    g_autoptr(Request) question = copy_messages(request, request->messages->len - 1);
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
    g_autoptr(NativeCalls) native = NULL;
    g_autofree char *text = render_offering_tools(model, request, &native);
    bool template_has_tools = text != NULL;
    if (!text && !(text = render(model, request, NULL, error)))
        return false;
    *prompt = (PromptTokens){.native_calls = template_has_tools ? g_steal_pointer(&native) : NULL};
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
    if (model->sharing == SHARE_CHECKPOINTS && request->is_conversation)
        find_next_turn(prompt, model, request, template_has_tools);
    return true;
}

void prompt_tokens_clear(PromptTokens *prompt) {
    g_clear_pointer(&prompt->native_calls, native_calls_free);
    g_clear_pointer(&prompt->tokens, g_array_unref);
}
