#include "model/local/local_call.h"

#include "base/error.h"
#include "base/log.h"
#include "model/local/sampler.h"

typedef struct {
    Sequence state;
    guint index;            // of the sample being written, or of the fork being read
    Generation *generation; // NULL for a fork, and for hidden states
} CallSequence;

static CallSequence *add_sequence(LocalCall *local, GArray *tokens, guint index) {
    CallSequence *sequence = g_new0(CallSequence, 1);
    sequence->state = (Sequence){.tokens = g_array_copy(tokens),
                                 .reusable = {local->prompt.shared, tokens->len},
                                 .prompt_length = local->prompt.tokens->len,
                                 .slot = -1,
                                 .output = -1,
                                 .is_conversation = local->call->request->is_conversation};
    sequence->index = index;
    g_ptr_array_add(local->sequences, sequence);
    return sequence;
}

static void sequence_free(CallSequence *sequence) {
    generation_free(sequence->generation);
    g_array_unref(sequence->state.tokens);
    g_free(sequence);
}

static bool check_fit(LocalCall *local, guint length) {
    guint context = local_model_context(local->model, local->call->request);
    if (length < context)
        return true;
    local->call->reply->overflow = (Overflow){context, length};
    return fail(
        &local->call->error, ERROR_OVERFLOW,
        "the prompt takes %u tokens and the context holds %u; shorten it or raise --context",
        length, context);
}

static void add_generation(LocalCall *local, guint index) {
    CallSequence *sequence = add_sequence(local, local->prompt.tokens, index);
    sequence->state.will_grow = true;
    if (!model_is_recurrent(local->model->model)) // see hidden_states_keep_apart
        sequence->state.depths = local->call->request->depths;
    sequence->state.unread = local->prompt.tokens->len;
    sequence->state.reusable[1]--; // the same prompt again needs the logits of its last token
    for (size_t i = 0; i < G_N_ELEMENTS(sequence->state.next_turn); i++)
        sequence->state.next_turn[i] = MIN(local->prompt.next_turn[i], sequence->state.reusable[1]);
    sequence->generation = generation_new(local->model, local->call->request, index, &local->prompt,
                                          local->grammar, &sequence->state);
}

static void add_forks(LocalCall *local, GArray *start) {
    local->choices = choices_new(local->model, local->call->request);
    for (guint i = 0; i < choices_fork_count(local->choices) && !local->call->error; i++) {
        GArray *tokens = add_sequence(local, start, i)->state.tokens;
        choices_append_fork_tokens(local->choices, i, tokens);
        check_fit(local, tokens->len);
    }
}

// Each token is read as a fork is, from the last, whose path the others can then share. That path
// is kept, as the lines are then written anew from places along it.
static void ask_for_surprise(LocalCall *local) {
    local->surprise = line_surprise_new(local->model, local->call->request);
    const GArray *lines = line_surprise_tokens(local->surprise);
    if (!check_fit(local, local->prompt.tokens->len + lines->len))
        return;
    local->usage.prompt_tokens += lines->len;
    for (guint position = lines->len; position-- > 0;) {
        Sequence *sequence = &add_sequence(local, local->prompt.tokens, position)->state;
        g_array_append_vals(sequence->tokens, lines->data, position);
        sequence->prompt_length = sequence->tokens->len;
        if (local->model->sharing == SHARE_PREFIXES)
            sequence->reusable[1] = sequence->tokens->len;
    }
}

// `tree` may be NULL while the sequence has no slot.
static void drop_sequence(LocalCall *local, guint position, TokenTree *tree, guint kept) {
    CallSequence *sequence = local->sequences->pdata[position];
    const Generation *generation = sequence->generation;
    Usage *usage = &local->usage;
    local->prompt_rows += sequence->state.prompt_rows;
    if (generation) {
        usage->reasoning_tokens += generation->reasoning_tokens;
        usage->completion_tokens += generation->reasoning_tokens + generation->reply_tokens;
    }
    token_tree_release(tree, &sequence->state, kept);
    g_ptr_array_remove_index(local->sequences, position);
}

// A model with a syntax of its own may still answer with the plain JSON of a call.
static json_t *take_calls(const LocalCall *local, char **text, GString *reasoning) {
    const NativeCalls *native = local->prompt.native_calls;
    json_t *calls = native ? native_calls_take(native, text, reasoning) : NULL;
    return calls ? calls : tool_text_take_calls(*text, request_tools(local->call->request));
}

static void end_generation(LocalCall *local, guint position, TokenTree *tree) {
    const CallSequence *sequence = local->sequences->pdata[position];
    const Generation *generation = sequence->generation;
    const Request *request = local->call->request;
    if (request->want == WANT_TEXT) {
        Sample *sample = &local->call->reply->samples[sequence->index];
        *sample = (Sample){generation->finish, g_utf8_make_valid(generation->text->str, -1)};
        written_states_add(local->written, tree, &sequence->state);
        if (request_tools(request))
            sample_set_calls(sample, take_calls(local, &sample->text, generation->reasoning),
                             request->seed + sequence->index);
        sample_set_reasoning(sample, generation->reasoning);
    } else {
        g_string_assign(local->reasoning, generation->reasoning->str);
        add_forks(local, sequence->state.tokens);
    }
    drop_sequence(local, position, tree, sequence->state.tokens->len); // a next turn repeats it
}

static void end_finished_generations(LocalCall *local, TokenTree *tree) {
    for (guint i = local->sequences->len; i-- > 0;) {
        const Generation *generation = ((CallSequence *)local->sequences->pdata[i])->generation;
        if (generation && generation->finish)
            end_generation(local, i, tree);
    }
}

// Ends the call's only sequence, and takes its states, which are NULL if they could not be read.
static void end_with_states(LocalCall *local, TokenTree *tree, GBytes *hidden) {
    const Sequence *sequence = &((CallSequence *)local->sequences->pdata[0])->state;
    if (hidden)
        local->call->reply->samples[0] = (Sample){FINISH_STOP, g_strdup(""), .hidden = hidden};
    else
        fail(&local->call->error, ERROR_MODEL,
             "the hidden states of %s cannot be read; give another model with --judge-model",
             local->model->path);
    drop_sequence(local, 0, tree, sequence->tokens->len);
}

static void ask_for_states(LocalCall *local, TokenTree *tree) {
    Sequence *sequence = &add_sequence(local, local->prompt.tokens, 0)->state;
    sequence->wants_states = true;
    sequence->depths = local->call->request->depths;
    sequence->unread = MIN(local->prompt.shared, sequence->tokens->len - 1);
    sequence->reusable[1] = 0;
    GBytes *hidden = written_states_take(local->written, sequence);
    const TokenNode *last = hidden ? NULL : hidden_states_find(tree, sequence);
    if (hidden || last)
        end_with_states(local, tree, hidden ? hidden : hidden_states_pool(tree, sequence, last));
}

LocalCall *local_call_new(Call *call, Reservation reservation, TokenTree *tree,
                          WrittenStates *written) {
    const LocalModel *model = tree->model;
    LocalCall *local = g_new(LocalCall, 1);
    *local = (LocalCall){call,
                         model,
                         reservation,
                         .sequences = g_ptr_array_new_with_free_func((GDestroyNotify)sequence_free),
                         .reasoning = g_string_new(NULL),
                         .written = written};
    if (!prompt_tokens_init(&local->prompt, model, call->request, &call->error) ||
        !check_fit(local, local->prompt.tokens->len))
        return local;
    guint length = local->prompt.tokens->len;
    local->usage = (Usage){.calls = 1, .prompt_tokens = length};
    if (call->counts)
        call->counts->to_read += length;
    if (call->request->want == WANT_HIDDEN) {
        ask_for_states(local, tree);
        return local;
    }
    if (call->request->want == WANT_SURPRISE) {
        ask_for_surprise(local);
        return local;
    }
    local->grammar = local->prompt.native_calls
                         ? native_calls_grammar(local->prompt.native_calls, model)
                         : grammar_new(model, call->request);
    guint wanted = call->request->want == WANT_TEXT ? reservation.samples : 1;
    for (guint i = 0; local->sequences->len < wanted; i++)
        if (call->reply->samples[i].finish == FINISH_MISSING)
            add_generation(local, i);
    end_finished_generations(local, NULL);
    return local;
}

bool local_call_check_fit(LocalCall *local) {
    for (guint i = 0; i < local->sequences->len; i++)
        if (!check_fit(local, ((CallSequence *)local->sequences->pdata[i])->state.tokens->len))
            return false;
    return true;
}

void local_call_list_sequences(const LocalCall *local, GPtrArray *list) {
    for (guint i = 0; i < local->sequences->len; i++)
        g_ptr_array_add(list, &((CallSequence *)local->sequences->pdata[i])->state);
}

void local_call_list_generations(const LocalCall *local, GPtrArray *generations) {
    for (guint i = 0; i < local->sequences->len; i++) {
        const CallSequence *sequence = local->sequences->pdata[i];
        if (sequence->generation && sequence->state.output >= 0)
            g_ptr_array_add(generations, sequence->generation);
    }
}

// A parser reads a reply from its start each time, so a long one is parsed only now and then.
static void relay_news(LocalCall *local, const Generation *generation) {
    enum { PARSES_OF_A_LONG_REPLY = 64 }; // while its length doubles, at most
    const Request *request = local->call->request;
    const GString *text = generation->text;
    g_autoptr(GString) words = NULL;
    if (!(request->is_relayed || request->is_previewed) || generation->finish)
        return;
    if (local->prompt.native_calls && generation->scan.is_past) {
        if (text->len < local->parsed_bytes + local->parsed_bytes / PARSES_OF_A_LONG_REPLY)
            return;
        local->parsed_bytes = text->len;
        g_autofree char *parsed = native_calls_words(local->prompt.native_calls, text->str);
        text = words = g_string_new(parsed);
    }
    g_autofree char *delta =
        relay_advance(&local->relay, request, &generation->scan, text, generation->reasoning);
    if (delta)
        local->call->notice(local->call, NOTICE_DELTA, delta);
}

// The prompt counts as read as far as any of the call's sequences has it in the KV cache.
static void count_progress(LocalCall *local, const TokenTree *tree) {
    gint64 length = local->usage.calls ? local->prompt.tokens->len : 0;
    gint64 read = local->sequences->len ? local->counted_read : length;
    gint64 written = local->usage.completion_tokens;
    for (guint i = 0; i < local->sequences->len; i++) {
        const CallSequence *sequence = local->sequences->pdata[i];
        if (sequence->state.slot >= 0)
            read = MAX(read, MIN(tree->slots[sequence->state.slot].leaf->length, length));
        if (sequence->generation)
            written += sequence->generation->reasoning_tokens + sequence->generation->reply_tokens;
    }
    if (local->call->counts)
        local->call->counts->read += read - local->counted_read;
    call_count_written(local->call, written - local->counted_written);
    local->counted_read = read;
    local->counted_written = MAX(written, local->counted_written);
}

void local_call_advance(LocalCall *local, TokenTree *tree) {
    count_progress(local, tree);
    for (guint i = local->sequences->len; i-- > 0;) {
        CallSequence *sequence = local->sequences->pdata[i];
        if (sequence->state.output < 0)
            continue;
        if (sequence->generation) {
            relay_news(local, sequence->generation);
        } else if (sequence->state.wants_states) {
            end_with_states(
                local, tree,
                hidden_states_pool(tree, &sequence->state, tree->rows[sequence->state.output]));
        } else {
            const float *logits =
                llama_get_logits_ith(local->model->context, sequence->state.output);
            if (local->surprise)
                line_surprise_read(local->surprise, sequence->index, logits);
            else
                choices_read_fork(local->choices, sequence->index, logits);
            drop_sequence(local, i, tree, sequence->state.reusable[1]);
        }
    }
    end_finished_generations(local, tree);
}

// The samples share one think block, which the first of them shows.
static void fill_chosen_samples(LocalCall *local) {
    for (guint i = 0, filled = 0; filled < local->reservation.samples; i++) {
        Sample *sample = &local->call->reply->samples[i];
        if (sample->finish != FINISH_MISSING)
            continue;
        local->usage.completion_tokens += choices_fill_sample(local->choices, i, sample);
        if (filled++ == 0)
            sample_set_reasoning(sample, local->reasoning);
    }
}

void local_call_finish(LocalCall *local, TokenTree *tree) {
    Call *call = local->call;
    while (local->sequences->len)
        drop_sequence(local, local->sequences->len - 1, tree, (guint)local->usage.prompt_tokens);
    if (local->choices && !call->error)
        fill_chosen_samples(local);
    if (local->surprise && !call->error)
        line_surprise_fill_sample(local->surprise, &call->reply->samples[0]);
    count_progress(local, tree);
    local->usage.reused_tokens = MAX(local->usage.prompt_tokens - local->prompt_rows, 0);
    LOG("in-process", "prefilled %u prompt rows", local->prompt_rows);
    call->charge(call, local->reservation, &local->usage, false);
    g_ptr_array_unref(local->sequences);
    g_string_free(local->reasoning, TRUE);
    prompt_tokens_clear(&local->prompt);
    choices_free(local->choices);
    line_surprise_free(local->surprise);
    g_clear_pointer(&local->grammar, llama_sampler_free);
    g_free(local);
}
