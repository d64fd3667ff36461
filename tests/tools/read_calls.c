// Reads tool calls as the in-process back end does for a model with a given chat template.
// Usage: read_calls VOCABULARY.gguf TEMPLATE CHAT [REPLY]...
// CHAT is a request's JSON. With no REPLY, it reads the call that the template itself writes for
// the chat's second message. Prints a JSON line for each reply.
#include "model/local/llama_library.h"
#include "model/local/native_calls.h"

#include <stdio.h>
#include <string.h>

static json_t *take_calls(const NativeCalls *native, const ChatBody *body, char **text) {
    g_autoptr(GString) reasoning = g_string_new(NULL);
    json_t *calls = native ? native_calls_take(native, text, reasoning) : NULL;
    return calls ? calls : tool_text_take_calls(*text, body->tools);
}

static bool grammar_allows(const NativeCalls *native, const LocalModel *model, const char *reply) {
    struct llama_sampler *grammar = native ? native_calls_grammar(native, model) : NULL;
    g_autoptr(GArray) tokens = local_model_tokenize(model, reply, true);
    for (guint i = 0; i < tokens->len; i++)
        grammar_follow(&grammar, model->vocab, g_array_index(tokens, llama_token, i));
    bool allows = grammar != NULL;
    g_clear_pointer(&grammar, llama_sampler_free);
    return allows;
}

static void report(const NativeCalls *native, const LocalModel *model, const ChatBody *body,
                   const char *reply) {
    g_autofree char *words = g_strdup(reply);
    json_t *calls = take_calls(native, body, &words);
    g_autoptr(json_t) line =
        json_pack("{sb sb ss so?}", "native", native != NULL, "allowed",
                  grammar_allows(native, model, reply), "words", words, "calls", calls);
    json_dumpf(line, stdout, 0);
    putchar('\n');
}

static char *render(const LocalModel *model, const ChatBody *body, ToolSupport support,
                    size_t turn_count) {
    g_autoptr(json_t) turns = chat_turns(body, support);
    while (json_array_size(turns) > turn_count)
        json_array_remove(turns, turn_count);
    return chat_template_render_turns(model->chat, turns, support.tools ? body->tools : NULL,
                                      THINK_OFF, NULL);
}

// A prompt does not show where the model's part of a turn starts and ends. This tries the stretches
// after the user's words that start and end at a mark, and takes the first that gives the call.
static char *written_call(const NativeCalls *native, const LocalModel *model, const ChatBody *body,
                          ToolSupport support) {
    const json_t *messages = chat_member(body, "messages");
    const json_t *calls = json_object_get(json_array_get(messages, 1), "tool_calls");
    g_autoptr(json_t) wanted = call_arguments(json_array_get(calls, 0));
    g_autofree char *prompt = render(model, body, support, G_MAXSIZE);
    const char *asked =
        prompt ? strstr(prompt, json_text_at(json_array_get(messages, 0), "content")) : NULL;
    const char *name = asked ? strstr(asked, function_name(json_array_get(calls, 0))) : NULL;
    const char *result =
        name ? strstr(name, json_text_at(json_array_get(messages, 2), "content")) : NULL;
    g_autoptr(GString) reasoning = g_string_new(NULL);
    for (const char *start = name; result && start > asked; start--) {
        for (const char *end = result; end > name && (strchr("<[{ A", *start) || start == name);
             end--) {
            g_autofree char *reply = g_strndup(start, (gsize)(end - start));
            g_autofree char *words = g_strdup(reply);
            g_autoptr(json_t) read = !strchr(">}]`\n", end[-1]) ? NULL
                                     : native ? native_calls_take(native, &words, reasoning)
                                              : tool_text_take_calls(words, body->tools);
            g_autoptr(json_t) arguments = call_arguments(json_array_get(read, 0));
            if (json_equal(arguments, wanted) && (!native || grammar_allows(native, model, reply)))
                return g_steal_pointer(&reply);
        }
    }
    return g_strdup("");
}

int main(int argc, char **argv) {
    g_autofree char *source = NULL;
    if (argc < 4 || !g_file_get_contents(argv[2], &source, NULL, NULL))
        return 2;
    library_start();
    struct llama_model_params params = llama_model_default_params();
    params.vocab_only = true;
    struct llama_model *weights = llama_model_load_from_file(argv[1], params);
    g_autoptr(json_t) members = json_loads(argv[3], 0, NULL);
    g_autoptr(ChatBody) body = chat_body_new(members, NULL);
    g_autoptr(ChatTemplate) chat = chat_template_new(source, "<s>", "</s>", NULL, NULL);
    if (!weights || !body || !chat)
        return 1;
    LocalModel model = {.vocab = llama_model_get_vocab(weights), .chat = chat};
    ToolSupport support = chat_template_tool_support(chat);
    g_autoptr(NativeCalls) native = support.calls ? native_calls_new(&model, body) : NULL;
    if (support.calls && !native)
        support = (ToolSupport){0};
    g_autofree char *own = argc == 4 ? written_call(native, &model, body, support) : NULL;
    if (own)
        report(native, &model, body, own);
    for (int i = 4; i < argc; i++)
        report(native, &model, body, argv[i]);
    llama_model_free(weights);
    return 0;
}
