#include "model/local/job.h"

#include "base/error.h"

enum { TOP_K = 40 };
static const float TOP_P = 0.95F;

static struct llama_sampler *sampler_new(const Request *request, guint index) {
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    if (request->temperature == 0) {
        llama_sampler_chain_add(chain, llama_sampler_init_greedy());
        return chain;
    }
    llama_sampler_chain_add(chain, llama_sampler_init_top_k(TOP_K));
    llama_sampler_chain_add(chain, llama_sampler_init_top_p(TOP_P, 1));
    llama_sampler_chain_add(chain, llama_sampler_init_temp((float)request->temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(request->seed + index));
    return chain;
}

static Sequence *add_sequence(Job *job, GArray *prompt, guint index) {
    Sequence *sequence = g_new0(Sequence, 1);
    sequence->cursor = (Cursor){.tokens = g_array_copy(prompt), .slot = -1, .output = -1};
    sequence->index = index;
    sequence->request = job->call->request;
    g_ptr_array_add(job->sequences, sequence);
    return sequence;
}

static void sequence_free(Sequence *sequence) {
    g_array_unref(sequence->cursor.tokens);
    watching_clear(&sequence->watching, sequence->request);
    if (sequence->sampler) {
        llama_sampler_free(sequence->sampler);
        g_string_free(sequence->text, TRUE);
    }
    g_free(sequence);
}

static void add_samples(Job *job, GArray *prompt) {
    for (guint i = 0; job->sequences->len < job->samples; i++) {
        if (job->call->reply->samples[i].finish != FINISH_MISSING)
            continue;
        Sequence *sequence = add_sequence(job, prompt, i);
        sequence->cursor.will_grow = true;
        sequence->sampler = sampler_new(job->call->request, i);
        sequence->text = g_string_new(NULL);
    }
}

static void add_forks(Job *job, GArray *prompt) {
    for (guint i = 0; i < choices_fork_count(job->choices); i++)
        choices_append_fork_tokens(job->choices, i, add_sequence(job, prompt, i)->cursor.tokens);
}

Job *job_new(Call *call, guint samples, const Weights *weights) {
    Job *job = g_new0(Job, 1);
    job->call = call;
    job->samples = samples;
    job->sequences = g_ptr_array_new_with_free_func((GDestroyNotify)sequence_free);
    g_autoptr(GArray) prompt = weights_tokenize_chat(weights, call->request);
    guint context = llama_n_ctx(weights->context);
    guint longest = prompt->len;
    if (longest < context && call->request->want == WANT_TEXT) {
        add_samples(job, prompt);
    } else if (longest < context) {
        job->choices = choices_new(weights, call->request);
        add_forks(job, prompt);
        if (job->sequences->len)
            longest = ((Sequence *)job->sequences->pdata[0])->cursor.tokens->len;
    }
    if (longest >= context) {
        fail(&call->error, ERROR_OVERFLOW,
             "the prompt takes %u tokens and the context holds %u; shorten it or raise --context",
             longest, context);
        g_ptr_array_set_size(job->sequences, 0);
        return job;
    }
    job->prompt_length = prompt->len;
    job->usage = (Usage){.calls = 1, .prompt_tokens = prompt->len, .reused_tokens = prompt->len};
    return job;
}

void job_place(Job *job, PrefixCache *cache) {
    for (guint i = 0; i < job->sequences->len; i++) {
        Cursor *cursor = &((Sequence *)job->sequences->pdata[i])->cursor;
        guint added = prefix_cache_place(cache, cursor);
        guint past_prompt = cursor->output < 0 ? 0 : cursor->tokens->len - job->prompt_length;
        if (added > past_prompt)
            job->usage.reused_tokens = MAX(0, job->usage.reused_tokens - (added - past_prompt));
    }
}

// Returns whether the sample is complete.
static bool write_token(Job *job, Sequence *sequence, const Weights *weights) {
    GArray *tokens = sequence->cursor.tokens;
    llama_token token =
        llama_sampler_sample(sequence->sampler, weights->context, sequence->cursor.output);
    job->usage.completion_tokens++;
    bool ended = llama_vocab_is_eog(weights->vocab, token);
    if (!ended) {
        weights_append_token(weights, sequence->text, token);
        g_array_append_val(tokens, token);
        ended = request_cut_at_stop(sequence->request, sequence->text->str) ||
                watching_cuts(&sequence->watching, sequence->request, sequence->text);
        if (!ended && tokens->len - job->prompt_length < job->call->request->max_tokens &&
            tokens->len < llama_n_ctx(weights->context))
            return false;
    }
    Sample *sample = &job->call->reply->samples[sequence->index];
    sample->finish = ended ? FINISH_STOP : FINISH_LENGTH;
    sample->text = g_utf8_make_valid(sequence->text->str, -1);
    return true;
}

void job_advance(Job *job, const Weights *weights, PrefixCache *cache) {
    for (guint i = job->sequences->len; i-- > 0;) {
        Sequence *sequence = job->sequences->pdata[i];
        int output = sequence->cursor.output;
        if (output < 0)
            continue;
        if (job->choices)
            choices_read_fork(job->choices, sequence->index,
                              llama_get_logits_ith(weights->context, output));
        else if (!write_token(job, sequence, weights))
            continue;
        prefix_cache_release(cache, &sequence->cursor,
                             job->prompt_length); // no prompt goes on from a reply
        g_ptr_array_remove_index(job->sequences, i);
    }
}

void job_settle(Job *job, PrefixCache *cache) {
    Call *call = job->call;
    for (guint i = 0; i < job->sequences->len; i++)
        prefix_cache_release(cache, &((Sequence *)job->sequences->pdata[i])->cursor, 0);
    for (guint i = 0, left = job->samples; job->choices && !call->error && left; i++) {
        Sample *sample = &call->reply->samples[i];
        if (sample->finish == FINISH_MISSING) {
            job->usage.completion_tokens += choices_fill_sample(job->choices, i, sample);
            left--;
        }
    }
    call->settle(call, job->samples, &job->usage, false);
    g_ptr_array_unref(job->sequences);
    choices_free(job->choices);
    g_free(job);
}
