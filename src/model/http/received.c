// Turns what a dialect has read into samples and usage.
#include "model/http/dialect.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { BYTES_PER_TOKEN = 3 }; // English runs nearer 4, so estimates err on the high side

void received_init(Received *received, const Shipment *shipment) {
    *received = (Received){.shipment = shipment, .choices = g_new0(Choice, shipment->count)};
    for (guint i = 0; i < shipment->count; i++)
        received->choices[i].text = g_string_new(NULL);
}

void received_clear(Received *received) {
    for (guint i = 0; i < received->shipment->count; i++) {
        g_string_free(received->choices[i].text, TRUE);
        json_decref(received->choices[i].logprobs);
    }
    g_free(received->choices);
    json_decref(received->error);
}

Choice *received_choice(Received *received, gint64 index) {
    if (index >= received->shipment->count)
        return NULL;
    received->seen = MAX(received->seen, (guint)index + 1);
    return &received->choices[index];
}

void choice_append(Choice *choice, const json_t *string) {
    if (json_is_string(string))
        g_string_append_len(choice->text, json_string_value(string),
                            (gssize)json_string_length(string));
}

static gint64 tokens_in(gsize bytes) {
    return (gint64)((bytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}

static gint64 estimate_completion(const Received *received, guint from) {
    gint64 limit = received->shipment->max_tokens;
    gint64 tokens = 0;
    for (const Choice *choice = received->choices + from;
         choice < received->choices + received->seen; choice++)
        tokens +=
            choice->finish == FINISH_LENGTH ? limit : MIN(limit, tokens_in(choice->text->len) + 1);
    return tokens;
}

Usage received_usage(const Received *received) {
    Usage usage = received->usage;
    guint cut = 0;
    for (guint i = 0; i < received->seen; i++)
        cut += received->choices[i].finish == FINISH_LENGTH;
    bool one_choice = received->usage_of_one_choice ||
                      (cut > 1 && usage.completion_tokens == received->shipment->max_tokens);
    if (!received->has_usage) {
        usage.prompt_tokens = tokens_in(request_bytes(received->shipment->request));
        usage.completion_tokens = estimate_completion(received, 0);
        usage.estimated_calls = 1;
    } else if (one_choice && received->seen > 1) {
        usage.completion_tokens += estimate_completion(received, 1);
        usage.estimated_calls = cut < received->seen;
    }
    return usage;
}

// A token counts for the label that it begins, in any case and after any space.
static double *weigh(const json_t *logprobs, char *const *labels) {
    guint count = g_strv_length((char **)labels);
    double *weights = g_new0(double, count);
    double total = 0;
    for (size_t i = 0; i < json_array_size(logprobs); i++) {
        const json_t *entry = json_array_get(logprobs, i);
        const json_t *logprob = json_object_get(entry, "logprob");
        const char *spelt = json_text_at(entry, "token");
        g_autofree char *token = text_folded(spelt && json_is_number(logprob) ? spelt : "");
        for (guint label = 0; label < count; label++) {
            if (strlen(token) < MIN(2, strlen(labels[label])) ||
                !g_str_has_prefix(labels[label], token))
                continue;
            double probability = exp(fmin(json_number_value(logprob), 0));
            weights[label] += probability;
            total += probability;
        }
    }
    for (guint label = 0; label < count && total > 0; label++)
        weights[label] /= total;
    return weights;
}

bool received_sample(const Received *received, guint index, Sample *sample) {
    const Request *request = received->shipment->request;
    const Choice *choice = &received->choices[index];
    if (choice->finish == FINISH_MISSING)
        return false;
    *sample = (Sample){.finish = choice->refused ? FINISH_REFUSED : choice->finish,
                       .text = g_utf8_make_valid(choice->text->str, (gssize)choice->text->len)};
    endpoint_redact(received->shipment->endpoint, &sample->text);
    if (request_cut_at_stop(request, sample->text) && sample->finish == FINISH_LENGTH)
        sample->finish = FINISH_STOP;
    if (request->want == WANT_WEIGHTS) {
        sample->weights = weigh(choice->logprobs, request->choices);
        sample->finish = FINISH_STOP;
    }
    return true;
}
