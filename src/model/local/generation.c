#include "model/local/generation.h"

#include "base/fence.h"
#include "base/pattern.h"
#include "model/local/sampler.h"

#include <string.h>

enum { MOST_OPENING_TOKENS = 32 };

// A block may be marked "py" for "python" or "sqlite" for "sql", or not at all.
static bool is_language(const char *mark, const char *language) {
    size_t length = strcspn(mark, " \r\n");
    return g_ascii_strncasecmp(mark, language, MIN(length, strlen(language))) == 0;
}

// The code is then still to come, in a block of its own.
static bool has_only_imports(const char *open, const char *close) {
    PATTERN(imports, "\\A.*\\n(?:(?:(?:import|from) |#).*+\\n|[ \\r]*+\\n)++\\z");
    g_autofree char *block = g_utf8_make_valid(open, close - open);
    return pattern_matches(&imports, block);
}

static bool closes_block(const char *reply, const char *language) {
    Fence open = {0};
    for (const char *line = fence_starts(reply) ? reply : fence_next_line(reply); line;
         line = fence_next_line(line)) {
        Fence fence = fence_read(line);
        if (!open.marks)
            open = fence;
        else if (!fence_matches(fence, open))
            continue;
        else if (is_language(open.label, language) && !has_only_imports(open.label, line))
            return true;
        else
            open = (Fence){0};
    }
    return false;
}

// Whether the reply is complete although its model would go on: it has closed the JSON that a
// schema asks for, or its first code block in the request's language.
static bool answer_has_ended(const Request *request, const GString *reply) {
    gsize length = reply->len;
    while (length && g_ascii_isspace(reply->str[length - 1]))
        length--;
    char last = length ? reply->str[length - 1] : ' ';
    if (request->fence)
        return last == '`' && closes_block(reply->str, request->fence);
    g_autoptr(json_t) value = request_schema(request) && strchr("}]\"", last)
                                  ? json_loads(reply->str, JSON_DECODE_ANY, NULL)
                                  : NULL;
    return value != NULL;
}

static bool wants_reply(const Generation *generation) {
    return generation->request->want == WANT_TEXT;
}

static void write_for_model(Generation *generation, const char *text) {
    g_autoptr(GArray) tokens = local_model_tokenize(generation->model, text, true);
    g_array_append_vals(generation->sequence->tokens, tokens->data, tokens->len);
}

static void begin_reply(Generation *generation, const char *closing) {
    const ThinkMarkers *markers = generation->scan.markers;
    const char *next = generation->may_call && markers->before_call
                           ? markers->before_call
                           : chat_template_before_reply(generation->model->chat, markers);
    g_autofree char *text = g_strconcat(closing, next, NULL);
    write_for_model(generation, text);
    g_string_truncate(generation->text, 0);
    generation->scan.is_past = true;
    if (!wants_reply(generation))
        generation->finish = FINISH_STOP;
}

static void close_block(Generation *generation) {
    const ThinkMarkers *markers = generation->scan.markers;
    g_autofree char *closing = g_strconcat(markers->is_required ? "" : "\n", markers->close, NULL);
    g_string_append(generation->reasoning, generation->text->str);
    begin_reply(generation, closing);
}

// Reasoning also gives way where it would leave the reply too little of the context.
static void close_block_if_due(Generation *generation) {
    guint context = local_model_context(generation->model, generation->request);
    guint kept = MIN(MAX(generation->request->max_tokens, MOST_OPENING_TOKENS), context / 4) +
                 MOST_OPENING_TOKENS;
    if (generation->reasoning_tokens >= generation->allowance ||
        generation->sequence->tokens->len + kept >= context)
        close_block(generation);
}

static void end_if_context_is_full(Generation *generation) {
    if (!generation->finish && generation->sequence->tokens->len >=
                                   local_model_context(generation->model, generation->request))
        generation->finish = FINISH_LENGTH;
}

Generation *generation_new(const LocalModel *model, const Request *request, guint index,
                           const PromptTokens *prompt, const struct llama_sampler *grammar,
                           Sequence *sequence) {
    Generation *generation = g_new(Generation, 1);
    *generation =
        (Generation){sequence,
                     model,
                     request,
                     sampler_new(model, request, index, prompt->tokens),
                     g_string_new(NULL),
                     g_string_new(NULL),
                     {prompt->open_block},
                     .may_call = prompt->native_calls != NULL,
                     .grammar = grammar ? llama_sampler_clone(grammar) : NULL,
                     .reordering = request->items ? reordering_new(model, request->items) : NULL,
                     .allowance = reasoning_allowance(request, false)};
    const ThinkMarkers *known = chat_template_markers(model->chat);
    // Left to itself, a model follows a prompt's worked examples, which show no thinking.
    bool is_asked = generation->allowance && chat_template_has_switch(model->chat);
    if (!prompt->open_block && !prompt->has_closed_block && known &&
        (known->is_required || is_asked)) {
        write_for_model(generation, known->open);
        generation->scan.markers = known;
    }
    if (generation->scan.markers)
        close_block_if_due(generation);
    else if (!wants_reply(generation) && (!model->may_think || prompt->has_closed_block))
        generation->finish = FINISH_STOP;
    else if ((generation->grammar && !generation->may_call) || generation->reordering)
        generation->scan.is_past = true; // it leaves no room to open a block
    end_if_context_is_full(generation);
    return generation;
}

void generation_free(Generation *generation) {
    if (!generation)
        return;
    watching_clear(&generation->watching, generation->request);
    llama_sampler_free(generation->sampler);
    g_clear_pointer(&generation->grammar, llama_sampler_free);
    g_clear_pointer(&generation->reordering, reordering_free);
    g_string_free(generation->text, TRUE);
    g_string_free(generation->reasoning, TRUE);
    g_free(generation);
}

static void add_token(Generation *generation, llama_token token, bool controls) {
    local_model_append_token(generation->model, generation->text, token, controls);
    g_array_append_val(generation->sequence->tokens, token);
}

static void end_reply_if_due(Generation *generation) {
    const Request *request = generation->request;
    if (request_cut_at_stop(request, generation->text->str) ||
        watching_cuts(&generation->watching, request, generation->text) ||
        answer_has_ended(request, generation->text))
        generation->finish = FINISH_STOP;
    else if (generation->reply_tokens >= request->max_tokens)
        generation->finish = FINISH_LENGTH;
}

static void reply(Generation *generation, llama_token token) {
    generation->reply_tokens++;
    if (llama_vocab_is_eog(generation->model->vocab, token)) {
        generation->finish = FINISH_STOP;
        return;
    }
    add_token(generation, token, request_tools(generation->request) != NULL); // marks of a call
    end_reply_if_due(generation);
}

// A model that would end its turn inside the block has still to reply.
static void think(Generation *generation, llama_token token) {
    generation->reasoning_tokens++;
    if (llama_vocab_is_eog(generation->model->vocab, token)) {
        close_block(generation);
        return;
    }
    add_token(generation, token, true);
    if (reasoning_scan(&generation->scan, generation->text, generation->reasoning))
        begin_reply(generation, "");
    else
        close_block_if_due(generation);
}

// The first tokens turned out to open no block: they are the reply's, or else of no use.
static void take_as_reply(Generation *generation) {
    GArray *tokens = generation->sequence->tokens;
    guint start = generation->sequence->prompt_length;
    generation->scan.is_past = true;
    g_string_truncate(generation->text, 0);
    if (!wants_reply(generation)) {
        g_array_set_size(tokens, start);
        generation->reply_tokens = 0;
        generation->finish = FINISH_STOP;
        return;
    }
    for (guint i = start; i < tokens->len; i++) {
        llama_token token = g_array_index(tokens, llama_token, i);
        local_model_append_token(generation->model, generation->text, token,
                                 request_tools(generation->request) != NULL);
        grammar_follow(&generation->grammar, generation->model->vocab, token);
    }
    end_reply_if_due(generation);
}

static void begin(Generation *generation, llama_token token) {
    if (llama_vocab_is_eog(generation->model->vocab, token)) {
        take_as_reply(generation);
        if (!generation->finish)
            reply(generation, token);
        return;
    }
    generation->reply_tokens++;
    add_token(generation, token, true);
    reasoning_scan(&generation->scan, generation->text, generation->reasoning);
    guint most = wants_reply(generation) ? generation->request->max_tokens : MOST_OPENING_TOKENS;
    if (generation->scan.markers) {
        generation->reply_tokens = 0;
        close_block_if_due(generation);
    } else if (generation->scan.is_past || generation->reply_tokens >= most) {
        take_as_reply(generation);
    }
}

guint generation_guess(Generation *generation, int rows) {
    const LocalModel *model = generation->model;
    Guess *guess = &generation->guess;
    bool is_replying = generation->scan.is_past;
    guess->count = 0;
    if (!wants_reply(generation) && !generation->scan.markers)
        return 0;
    bool is_forced = generation->grammar && is_replying &&
                     guess_by_grammar(guess, model, generation->grammar, generation->text);
    if (!is_forced && model->options.lookup != LOOKUP_OFF)
        guess_by_lookup(guess, generation->sequence->tokens);
    guint left = generation->scan.markers && !is_replying
                     ? generation->allowance - generation->reasoning_tokens
                     : generation->request->max_tokens - generation->reply_tokens;
    return MIN(guess_worth_trying(guess, model, rows), left - 1);
}

llama_token generation_draw(Generation *generation, const float *logits) {
    const ThinkScan *scan = &generation->scan;
    if (!wants_reply(generation) && !scan->markers) // does the model mean to think?
        return likeliest_token(generation->model, logits);
    if (generation->reordering && scan->is_past)
        return reordering_draw(generation->reordering, generation->sampler, logits);
    if (!generation->grammar || !scan->is_past)
        return sampler_draw(generation->sampler, generation->model, logits);
    llama_token token =
        sampler_draw_within(generation->sampler, generation->grammar, generation->model, logits);
    grammar_follow(&generation->grammar, generation->model->vocab, token);
    return token;
}

void generation_advance(Generation *generation, llama_token token) {
    const ThinkScan *scan = &generation->scan;
    llama_sampler_accept(generation->sampler, token);
    if (scan->is_past)
        reply(generation, token);
    else if (scan->markers)
        think(generation, token);
    else
        begin(generation, token);
    end_if_context_is_full(generation);
}
