#include "model/local/native_calls.h"

#include "model/local/llama_shim.h"

#include <string.h>

struct NativeCalls {
    CallSyntax *syntax;
    char *closing;            // of a think block that the template opens for the model; else empty
    const char *before_words; // the marks with which the model chooses words over a call, or empty
};

NativeCalls *native_calls_new(const LocalModel *model, const ChatBody *chat) {
    CallSyntax *syntax = chat_template_call_syntax(model->chat, chat);
    if (!syntax)
        return NULL;
    g_autofree char *opening = g_strchomp(g_strdup(call_syntax_opening(syntax)));
    const ThinkMarkers *open = think_markers;
    while (open->open && !g_str_has_suffix(opening, open->open))
        open++;
    NativeCalls *native = g_new(NativeCalls, 1);
    const ThinkMarkers *own = chat_template_markers(model->chat);
    *native =
        (NativeCalls){syntax, g_strconcat(open->open ? open->close : "", open->before_call, NULL),
                      own && own->before_call ? own->before_reply + strlen(own->before_call) : ""};
    return native;
}

void native_calls_free(NativeCalls *native) {
    if (!native)
        return;
    call_syntax_free(native->syntax);
    g_free(native->closing);
    g_free(native);
}

struct llama_sampler *native_calls_grammar(const NativeCalls *native, const LocalModel *model) {
    bool is_lazy = false;
    struct llama_sampler *grammar = call_syntax_grammar(native->syntax, model->vocab, &is_lazy);
    g_autofree char *opening =
        g_strconcat(call_syntax_opening(native->syntax), native->closing, NULL);
    g_autoptr(GArray) tokens = tokenize_after_line_break(model, is_lazy ? "" : opening, true);
    for (guint i = 0; i < tokens->len; i++)
        grammar_follow(&grammar, model->vocab, g_array_index(tokens, llama_token, i));
    return grammar;
}

// An assistant's message, or NULL if the reply is not in the syntax.
static json_t *parse(const NativeCalls *native, const char *reply, bool is_partial) {
    g_autofree char *text = g_strconcat(native->closing, reply, NULL);
    g_autofree char *message = call_syntax_parse(native->syntax, text, is_partial);
    return message ? json_loads(message, 0, NULL) : NULL;
}

// Some parsers drop the space at a reply's start, so all replies lose it.
static char *words_of(const NativeCalls *native, const json_t *message, const char *otherwise) {
    const char *content = json_text_at(message, "content");
    const char *words = content ? content : otherwise;
    if (g_str_has_prefix(words, native->before_words))
        words += strlen(native->before_words);
    return g_strchug(g_strdup(words));
}

json_t *native_calls_take(const NativeCalls *native, char **reply, GString *reasoning) {
    g_autofree char *written = *reply;
    g_autoptr(json_t) message = parse(native, written, false);
    const json_t *read = json_object_get(message, "tool_calls");
    *reply = words_of(native, message, message ? "" : written);
    json_append_string(reasoning, json_object_get(message, "reasoning_content"));
    if (!json_array_size(read))
        return NULL;
    g_strchomp(*reply);
    json_t *calls = json_array();
    for (size_t i = 0; i < json_array_size(read); i++) {
        const json_t *call = json_array_get(read, i);
        const char *arguments = json_string_value(function_member(call, "arguments"));
        json_array_append_new(calls,
                              call_new(NULL, function_name(call),
                                       g_strdup(arguments && *arguments ? arguments : "{}")));
    }
    return calls;
}

char *native_calls_words(const NativeCalls *native, const char *reply) {
    const char *end = NULL;
    g_utf8_validate(reply, -1, &end);
    g_autofree char *whole_characters = g_strndup(reply, (gsize)(end - reply));
    g_autoptr(json_t) message = parse(native, whole_characters, true);
    return words_of(native, message, "");
}
