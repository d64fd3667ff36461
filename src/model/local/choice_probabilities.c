#include "model/local/choice_probabilities.h"

#include "model/local/prompt_tokens.h"
#include "model/local/sampler.h"

#include <math.h>
#include <string.h>

typedef struct {
    guint choice;   // in the request
    GArray *tokens; // with an end token, so that none is a prefix of another
    double logprob;
} TokenizedChoice;

typedef struct {
    guint spelling; // the first that passes through
    guint depth;
} Fork;

struct Choices {
    const LocalModel *model;
    const Request *request;
    bool are_unlikely; // the model would say none of the labels
    GArray *spellings;
    GArray *forks;
};

static TokenizedChoice *spelling_at(const Choices *choices, guint index) {
    return &g_array_index(choices->spellings, TokenizedChoice, index);
}

static llama_token token_at(const TokenizedChoice *spelling, guint depth) {
    return g_array_index(spelling->tokens, llama_token, depth);
}

static guint common_length(const TokenizedChoice *a, const TokenizedChoice *b) {
    return tokens_in_common(a->tokens, b->tokens);
}

static void add_fork(Choices *choices, guint spelling, guint depth) {
    for (guint i = 0; i < choices->forks->len; i++) {
        const Fork *fork = &g_array_index(choices->forks, Fork, i);
        if (fork->spelling == spelling && fork->depth == depth)
            return;
    }
    Fork fork = {spelling, depth};
    g_array_append_val(choices->forks, fork);
}

static void add_spelling(Choices *choices, guint choice, const char *text) {
    const LocalModel *model = choices->model;
    bool continues = choices->request->reply_start != NULL;
    TokenizedChoice added = {choice, continues ? tokenize_after_line_break(model, text, false)
                                               : local_model_tokenize(model, text, false)};
    llama_token end = llama_vocab_eos(model->vocab);
    g_array_append_val(added.tokens, end);
    // It branches off where it leaves the earlier spelling that it follows longest.
    guint nearest = 0;
    guint depth = 0;
    for (guint i = 0; i < choices->spellings->len; i++) {
        guint common = common_length(&added, spelling_at(choices, i));
        if (common > depth) {
            nearest = i;
            depth = common;
        }
    }
    if (choices->spellings->len && depth < added.tokens->len)
        add_fork(choices, nearest, depth);
    guint first_own = choices->spellings->len ? depth + 1 : 0;
    for (guint own = first_own; continues && own + 1 < added.tokens->len; own++)
        g_array_append_val(choices->forks, ((Fork){choices->spellings->len, own}));
    g_array_append_val(choices->spellings, added);
}

static int deepest_first(const void *a, const void *b) {
    return (int)((const Fork *)b)->depth - (int)((const Fork *)a)->depth;
}

static void spelling_clear(TokenizedChoice *spelling) {
    g_array_unref(spelling->tokens);
}

Choices *choices_new(const LocalModel *model, const Request *request) {
    Choices *choices = g_new0(Choices, 1);
    choices->model = model;
    choices->request = request;
    choices->spellings = g_array_new(FALSE, FALSE, sizeof(TokenizedChoice));
    choices->forks = g_array_new(FALSE, FALSE, sizeof(Fork));
    g_array_set_clear_func(choices->spellings, (GDestroyNotify)spelling_clear);
    for (guint i = 0; request->choices[i]; i++) {
        add_spelling(choices, i, request->choices[i]);
        if (request->want == WANT_WEIGHTS && !request->reply_start &&
            g_ascii_islower(request->choices[i][0])) {
            g_autofree char *capitalised = g_strdup(request->choices[i]);
            capitalised[0] = g_ascii_toupper(capitalised[0]);
            add_spelling(choices, i, capitalised);
        }
    }
    g_array_sort(choices->forks, deepest_first);
    return choices;
}

void choices_free(Choices *choices) {
    if (!choices)
        return;
    g_array_unref(choices->spellings);
    g_array_unref(choices->forks);
    g_free(choices);
}

guint choices_fork_count(const Choices *choices) {
    return choices->forks->len;
}

void choices_append_fork_tokens(const Choices *choices, guint index, GArray *tokens) {
    const Fork *fork = &g_array_index(choices->forks, Fork, index);
    g_array_append_vals(tokens, spelling_at(choices, fork->spelling)->tokens->data, fork->depth);
}

// A choice that has only its end token left may go on in any way.
static void weigh_against_all_tokens(const Choices *choices, const GPtrArray *passing, guint depth,
                                     const float *logits) {
    double total = log_total(choices->model, logits);
    for (guint i = 0; i < passing->len; i++) {
        TokenizedChoice *spelling = passing->pdata[i];
        if (depth + 1 < spelling->tokens->len)
            spelling->logprob += logits[token_at(spelling, depth)] - total;
    }
}

// Some chat models end their turn with another token than the one that ends a text.
static const float *logit_of(const Choices *choices, const float *logits, llama_token token) {
    llama_token end_of_turn = llama_vocab_eot(choices->model->vocab);
    bool is_end = token == llama_vocab_eos(choices->model->vocab);
    return choices->request->must_choose && is_end && end_of_turn != LLAMA_TOKEN_NULL &&
                   logits[end_of_turn] > logits[token]
               ? &logits[end_of_turn]
               : &logits[token];
}

void choices_read_fork(Choices *choices, guint index, const float *logits) {
    const Fork *fork = &g_array_index(choices->forks, Fork, index);
    const TokenizedChoice *first = spelling_at(choices, fork->spelling);
    g_autoptr(GPtrArray) passing = g_ptr_array_new();
    double highest = -INFINITY;
    for (guint i = 0; i < choices->spellings->len; i++) {
        TokenizedChoice *spelling = spelling_at(choices, i);
        if (common_length(first, spelling) >= fork->depth) {
            g_ptr_array_add(passing, spelling);
            highest = fmax(highest, *logit_of(choices, logits, token_at(spelling, fork->depth)));
        }
    }
    if (choices->request->reply_start) {
        weigh_against_all_tokens(choices, passing, fork->depth, logits);
        return;
    }
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    double sum = 0;
    for (guint i = 0; i < passing->len; i++) {
        const float *logit = logit_of(choices, logits, token_at(passing->pdata[i], fork->depth));
        if (g_hash_table_add(counted, (float *)logit))
            sum += exp(*logit - highest);
    }
    if (fork->depth == 0 && choices->request->want == WANT_WEIGHTS &&
        !choices->request->must_choose)
        choices->are_unlikely =
            exp(highest + log(sum) - log_total(choices->model, logits)) < LEAST_LABEL_MASS;
    for (guint i = 0; i < passing->len; i++) {
        TokenizedChoice *spelling = passing->pdata[i];
        spelling->logprob +=
            *logit_of(choices, logits, token_at(spelling, fork->depth)) - highest - log(sum);
    }
}

// The logarithm of the sum of the choices' probabilities.
static double log_mass(const Choices *choices) {
    double highest = -INFINITY;
    double sum = 0;
    for (guint i = 0; i < choices->spellings->len; i++)
        highest = fmax(highest, spelling_at(choices, i)->logprob);
    for (guint i = 0; i < choices->spellings->len; i++)
        sum += exp(spelling_at(choices, i)->logprob - highest);
    return highest + log(sum);
}

static guint fill_weights(const Choices *choices, Sample *sample) {
    guint likeliest = 0;
    double mass = choices->request->reply_start ? log_mass(choices) : 0;
    sample->weights = g_new0(double, g_strv_length(choices->request->choices));
    for (guint i = 0; i < choices->spellings->len && !choices->are_unlikely; i++) {
        const TokenizedChoice *spelling = spelling_at(choices, i);
        sample->weights[spelling->choice] += exp(spelling->logprob - mass);
        if (sample->weights[spelling->choice] > sample->weights[likeliest])
            likeliest = spelling->choice;
    }
    sample->text = g_strdup(choices->are_unlikely ? "" : choices->request->choices[likeliest]);
    return choices->request->must_choose ? 0 : 1;
}

typedef struct {
    const TokenizedChoice *spelling;
    double rank;
} RankedChoice;

static int best_first(const void *a, const void *b) {
    double difference = ((const RankedChoice *)b)->rank - ((const RankedChoice *)a)->rank;
    return (difference > 0) - (difference < 0);
}

// Sorting by log-probability plus Gumbel noise draws without replacement.
static guint fill_lines(const Choices *choices, guint index, Sample *sample) {
    const Request *request = choices->request;
    g_autoptr(GRand) random = g_rand_new_with_seed(request->seed + index);
    g_autoptr(GArray) draws = g_array_new(FALSE, FALSE, sizeof(RankedChoice));
    for (guint i = 0; i < choices->spellings->len; i++) {
        double noise = -log(-log(g_rand_double_range(random, 1e-12, 1)));
        const TokenizedChoice *spelling = spelling_at(choices, i);
        RankedChoice draw = {spelling, spelling->logprob + request->temperature * noise};
        g_array_append_val(draws, draw);
    }
    g_array_sort(draws, best_first);
    GString *text = g_string_new(NULL);
    guint tokens = 0;
    for (guint i = 0; i < MIN(request->lines, draws->len); i++) {
        const TokenizedChoice *spelling = g_array_index(draws, RankedChoice, i).spelling;
        if (tokens + spelling->tokens->len > request->max_tokens) {
            sample->finish = FINISH_LENGTH;
            break;
        }
        tokens += spelling->tokens->len;
        g_string_append_printf(text, "%s\n", request->choices[spelling->choice]);
    }
    sample->text = g_string_free(text, FALSE);
    return tokens;
}

guint choices_fill_sample(const Choices *choices, guint index, Sample *sample) {
    sample->finish = FINISH_STOP;
    return choices->request->want == WANT_WEIGHTS ? fill_weights(choices, sample)
                                                  : fill_lines(choices, index, sample);
}
