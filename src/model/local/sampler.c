#include "model/local/sampler.h"

#include "model/local/llama_shim.h"

#include <math.h>

static struct llama_sampler *stage_new(const LocalModel *model, SamplingStage stage, float top_p,
                                       float temperature, guint32 seed) {
    const SamplingSettings *settings = &model->sampling;
    switch (stage) {
    case STAGE_PENALTIES:
        return llama_sampler_init_penalties(llama_vocab_n_tokens(model->vocab),
                                            settings->penalty_last_n, settings->penalty_repeat, 0,
                                            0);
    case STAGE_TOP_K:
        return llama_sampler_init_top_k(settings->top_k);
    case STAGE_TOP_P:
        return llama_sampler_init_top_p(top_p, 1);
    case STAGE_MIN_P:
        return llama_sampler_init_min_p(settings->min_p, 1);
    case STAGE_XTC:
        return llama_sampler_init_xtc(settings->xtc_probability, settings->xtc_threshold, 1, seed);
    default:
        return llama_sampler_init_temp(temperature);
    }
}

static struct llama_sampler *mirostat_new(const LocalModel *model, guint32 seed) {
    enum { TOKENS_TO_ESTIMATE_FROM = 100 };
    const SamplingSettings *settings = &model->sampling;
    if (settings->mirostat == 2)
        return llama_sampler_init_mirostat_v2(seed, settings->mirostat_tau, settings->mirostat_eta);
    return llama_sampler_init_mirostat(llama_vocab_n_tokens(model->vocab), seed,
                                       settings->mirostat_tau, settings->mirostat_eta,
                                       TOKENS_TO_ESTIMATE_FROM);
}

struct llama_sampler *sampler_new(const LocalModel *model, const Request *request, guint index,
                                  const GArray *prompt) {
    const SamplingSettings *settings = &model->sampling;
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    guint32 seed = request->seed + index;
    float top_p = request->settings.top_p ? (float)request->settings.top_p : settings->top_p;
    float temperature = request->leaves_temperature && !isnan(settings->temperature)
                            ? settings->temperature
                            : (float)request->temperature;
    if (settings->mirostat && temperature > 0) {
        llama_sampler_chain_add(chain, llama_sampler_init_temp(temperature));
        llama_sampler_chain_add(chain, mirostat_new(model, seed));
        return chain;
    }
    for (int i = 0; i < settings->stage_count; i++) {
        SamplingStage stage = settings->stages[i];
        // A reply that only reorders given items has to repeat them.
        if (stage == STAGE_PENALTIES ? settings->penalty_last_n && !request->items
                                     : temperature > 0)
            llama_sampler_chain_add(chain, stage_new(model, stage, top_p, temperature, seed));
    }
    llama_sampler_chain_add(chain, temperature > 0 ? llama_sampler_init_dist(seed)
                                                   : llama_sampler_init_greedy());
    for (guint i = MIN(prompt->len, (guint)settings->penalty_last_n); i > 0; i--)
        llama_sampler_accept(chain, g_array_index(prompt, llama_token, prompt->len - i));
    return chain;
}

// How many of the likeliest tokens the chain has to see. Where it begins with top-k, those and as
// many as a penalty can push out of them; else all.
static int candidate_count(const LocalModel *model) {
    enum { MOST_KEPT_IN_ORDER = 512 };
    const SamplingSettings *settings = &model->sampling;
    int total = llama_vocab_n_tokens(model->vocab);
    int first = settings->stage_count && settings->stages[0] == STAGE_PENALTIES;
    int count = settings->top_k + settings->penalty_last_n;
    bool is_enough = first < settings->stage_count && settings->stages[first] == STAGE_TOP_K &&
                     settings->top_k && !settings->mirostat && settings->penalty_repeat >= 1;
    return is_enough && count <= MOST_KEPT_IN_ORDER ? MIN(count, total) : total;
}

enum { RUN = 32 }; // of logits that the compiler can compare as vectors

static bool any_is_above(const float *logits, float limit) {
    int above = 0;
    for (int i = 0; i < RUN; i++)
        above |= -(logits[i] > limit);
    return above;
}

// One pass that keeps the best in order, where libllama's top-k first copies the whole vocabulary.
static void keep_likeliest(llama_token_data *kept, int count, const float *logits, int total) {
    for (int i = 0; i < count; i++)
        kept[i] = (llama_token_data){.logit = -INFINITY};
    float least = -INFINITY;
    for (int token = 0; token < total; token++) {
        while (token % RUN == 0 && token + RUN < total && !any_is_above(logits + token, least))
            token += RUN;
        if (!(logits[token] > least))
            continue;
        int at = count - 1;
        for (; at > 0 && kept[at - 1].logit < logits[token]; at--)
            kept[at] = kept[at - 1];
        kept[at] = (llama_token_data){token, logits[token]};
        least = kept[count - 1].logit;
    }
}

llama_token sampler_draw(struct llama_sampler *sampler, const LocalModel *model,
                         const float *logits) {
    int total = llama_vocab_n_tokens(model->vocab);
    int count = candidate_count(model);
    g_autofree llama_token_data *kept = g_new(llama_token_data, count);
    if (count < total)
        keep_likeliest(kept, count, logits, total);
    for (int token = 0; count == total && token < total; token++)
        kept[token] = (llama_token_data){token, logits[token]};
    llama_token_data_array candidates = {kept, count, -1, .sorted = count < total};
    llama_sampler_apply(sampler, &candidates);
    return candidates.data[candidates.selected].id;
}

struct llama_sampler *grammar_new(const LocalModel *model, const Request *request) {
    if (request->grammar)
        return llama_sampler_init_grammar(model->vocab, request->grammar, "root");
    const char *schemas[] = {request_schema(request), "{}"};
    struct llama_sampler *grammar = NULL;
    for (size_t i = 0; *schemas && !grammar && i < G_N_ELEMENTS(schemas); i++) {
        g_autofree char *rules = schema_to_grammar(schemas[i]);
        grammar = rules ? llama_sampler_init_grammar(model->vocab, rules, "root") : NULL;
    }
    return grammar;
}

// Gives the logits of those of the `count` likeliest tokens that the grammar allows, and minus
// infinity for all others. NULL if it allows none of them.
static float *allowed_logits(struct llama_sampler *grammar, const float *logits, int count,
                             int total) {
    g_autofree llama_token_data *tried = g_new(llama_token_data, count);
    if (count < total)
        keep_likeliest(tried, count, logits, total);
    for (int token = 0; count == total && token < total; token++)
        tried[token] = (llama_token_data){token, logits[token]};
    llama_sampler_apply(grammar, &(llama_token_data_array){tried, (size_t)count, -1});
    g_autofree float *allowed = g_new(float, total);
    for (int token = 0; token < total; token++)
        allowed[token] = -INFINITY;
    bool allows_any = false;
    for (int i = 0; i < count; i++) {
        if (isinf(tried[i].logit))
            continue;
        allowed[tried[i].id] = tried[i].logit;
        allows_any = true;
    }
    return allows_any ? g_steal_pointer(&allowed) : NULL;
}

// Trying the whole vocabulary against a grammar is slow. So a free draw is tried first, then the
// likeliest tokens, and only then all of them.
llama_token sampler_draw_within(struct llama_sampler *sampler, struct llama_sampler *grammar,
                                const LocalModel *model, const float *logits) {
    enum { LIKELIEST = 256 };
    llama_token_data drawn = {sampler_draw(sampler, model, logits), 1};
    llama_sampler_apply(grammar, &(llama_token_data_array){&drawn, 1, -1});
    if (isinf(drawn.logit)) {
        int total = llama_vocab_n_tokens(model->vocab);
        g_autofree float *allowed = allowed_logits(grammar, logits, MIN(LIKELIEST, total), total);
        if (!allowed && !(allowed = allowed_logits(grammar, logits, total, total)))
            return llama_vocab_eos(model->vocab);
        drawn.id = sampler_draw(sampler, model, allowed);
    }
    return drawn.id;
}

llama_token likeliest_token(const LocalModel *model, const float *logits) {
    llama_token_data best;
    keep_likeliest(&best, 1, logits, llama_vocab_n_tokens(model->vocab));
    return best.id;
}

double log_total(const LocalModel *model, const float *logits) {
    enum { NEGLIGIBLE = 20 };
    float highest = logits[likeliest_token(model, logits)];
    double sum = 0;
    for (int token = 0, total = llama_vocab_n_tokens(model->vocab); token < total; token++)
        if (logits[token] > highest - NEGLIGIBLE)
            sum += expf(logits[token] - highest);
    return highest + log(sum);
}
