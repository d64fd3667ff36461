#include "model/local/sampler.h"

#include "model/local/schema_shim.h"

#include <math.h>

static const float DEFAULT_TOP_P = 0.95F;

struct llama_sampler *sampler_new(const LocalModel *model, const Request *request, guint index) {
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    if (request->temperature == 0) {
        llama_sampler_chain_add(chain, llama_sampler_init_greedy());
        return chain;
    }
    float top_p = request->settings.top_p ? (float)request->settings.top_p : DEFAULT_TOP_P;
    llama_sampler_chain_add(chain, llama_sampler_init_top_p(top_p, 1));
    llama_sampler_chain_add(chain, llama_sampler_init_min_p(model->min_p, 1));
    llama_sampler_chain_add(chain, llama_sampler_init_temp((float)request->temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(request->seed + index));
    return chain;
}

// One pass that keeps the best in order, where libllama's top-k first copies the whole vocabulary.
static void keep_likeliest(llama_token_data *kept, int count, const float *logits, int total) {
    for (int i = 0; i < count; i++)
        kept[i] = (llama_token_data){.logit = -INFINITY};
    float least = -INFINITY;
    for (int token = 0; token < total; token++) {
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
    int count = model->top_k ? MIN(model->top_k, total) : total;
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
    const char *schemas[] = {request_grammar(request), "{}"};
    struct llama_sampler *grammar = NULL;
    for (size_t i = 0; *schemas && !grammar && i < G_N_ELEMENTS(schemas); i++) {
        g_autofree char *rules = schema_to_grammar(schemas[i]);
        grammar = rules ? llama_sampler_init_grammar(model->vocab, rules, "root") : NULL;
    }
    return grammar;
}

// Trying the whole vocabulary against a grammar is slow, so a free draw is tried first.
llama_token sampler_draw_within(struct llama_sampler *sampler, struct llama_sampler *grammar,
                                const LocalModel *model, const float *logits) {
    llama_token_data drawn = {sampler_draw(sampler, model, logits), 1};
    llama_sampler_apply(grammar, &(llama_token_data_array){&drawn, 1, -1});
    if (isinf(drawn.logit)) {
        int total = llama_vocab_n_tokens(model->vocab);
        g_autofree llama_token_data *all = g_new(llama_token_data, total);
        g_autofree float *allowed = g_new(float, total);
        for (int token = 0; token < total; token++)
            all[token] = (llama_token_data){token, logits[token]};
        llama_sampler_apply(grammar, &(llama_token_data_array){all, (size_t)total, -1});
        for (int token = 0; token < total; token++)
            allowed[token] = all[token].logit;
        if (isinf(allowed[likeliest_token(model, allowed)]))
            return llama_vocab_eos(model->vocab);
        drawn.id = sampler_draw(sampler, model, allowed);
    }
    llama_sampler_accept(grammar, drawn.id);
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
