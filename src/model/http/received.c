// Turns what a dialect has read into samples and usage.
#include "model/http/dialect.h"

#include "base/text.h"
#include "model/http/label_weights.h"

enum { BYTES_PER_TOKEN = 3 }; // English runs nearer 4, so estimates err on the high side

void received_init(Received *received, const RequestPlan *plan) {
    *received = (Received){.plan = plan, .choices = g_new0(Choice, plan->count)};
    for (guint i = 0; i < plan->count; i++)
        received->choices[i] = (Choice){g_string_new(NULL), g_string_new(NULL)};
}

void received_clear(Received *received) {
    for (guint i = 0; i < received->plan->count; i++) {
        g_string_free(received->choices[i].text, TRUE);
        g_string_free(received->choices[i].reasoning, TRUE);
        json_decref(received->choices[i].tokens);
        call_deltas_clear(&received->choices[i].calls);
    }
    g_free(received->choices);
    json_decref(received->error);
}

Choice *received_choice(Received *received, gint64 index) {
    if (index >= received->plan->count)
        return NULL;
    received->seen = MAX(received->seen, (guint)index + 1);
    return &received->choices[index];
}

void received_finish(Received *received) {
    for (Choice *choice = received->choices; choice < received->choices + received->seen; choice++)
        reasoning_finish(&choice->scan, choice->text, choice->reasoning);
}

static gsize bytes_of(const Choice *choice) {
    return choice->text->len + choice->reasoning->len + choice->calls.bytes;
}

bool received_needs_room(const Received *received, guint index) {
    const RequestPlan *plan = received->plan;
    const Request *request = plan->request;
    const Choice *choice = &received->choices[index];
    bool has_thought = choice->scan.markers || !text_is_blank(choice->reasoning->str);
    bool is_final = choice->refused || choice->calls.calls || request->is_relayed ||
                    (request->chat && request->has_clients_limit);
    if (plan_has(plan, QUIRK_THINKS) || is_final)
        return false;
    // A stop text or a grammar that is meant for the reply can end the reasoning instead.
    if (choice->finish == FINISH_STOP)
        return has_thought && text_is_blank(choice->text->str) &&
               (request->want == WANT_LINES || (request->stop && !plan->allowance));
    bool has_labels =
        request->want == WANT_WEIGHTS && label_weights_read(choice, request->choices, NULL);
    // Some services hide the reasoning, and a reply of one token may hold only a marker's start.
    bool has_no_reply =
        !choice->text->len || (!choice->scan.is_past && !text_is_blank(choice->text->str));
    return choice->finish == FINISH_LENGTH && !has_labels && (has_thought || has_no_reply) &&
           reasoning_allowance(request, true) > plan->allowance;
}

static gint64 tokens_in(gsize bytes) {
    return (gint64)((bytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}

static gint64 estimate_completion(const Received *received, guint from) {
    gint64 limit = received->plan->max_tokens;
    gint64 tokens = 0;
    for (const Choice *choice = received->choices + from;
         choice < received->choices + received->seen; choice++)
        tokens +=
            choice->finish == FINISH_LENGTH ? limit : MIN(limit, tokens_in(bytes_of(choice)) + 1);
    return tokens;
}

// llama-server has counted the first choice alone, and counts them all today.
static bool counts_one_choice(const Received *received, guint cut) {
    enum { UNSEEN_TOKENS = 8 }; // markers and the end of the turn
    gint64 counted = received->usage.completion_tokens;
    gint64 limit = received->plan->max_tokens;
    if (cut > 1 && counted == limit)
        return true;
    return received->may_count_one_choice && counted <= limit &&
           counted <= (gint64)bytes_of(received->choices) + UNSEEN_TOKENS;
}

Usage received_usage(const Received *received) {
    Usage usage = received->usage;
    guint cut = 0;
    gsize reasoning = 0;
    gsize replies = 0;
    for (guint i = 0; i < received->seen; i++) {
        cut += received->choices[i].finish == FINISH_LENGTH;
        reasoning += received->choices[i].reasoning->len;
        replies += received->choices[i].text->len;
    }
    if (!received->has_usage) {
        usage.prompt_tokens = tokens_in(request_bytes(received->plan->request));
        usage.completion_tokens = estimate_completion(received, 0);
        usage.estimated_calls = 1;
    } else if (received->seen > 1 && counts_one_choice(received, cut)) {
        usage.completion_tokens += estimate_completion(received, 1);
        usage.estimated_calls = cut < received->seen;
    }
    if (!usage.reasoning_tokens)
        usage.reasoning_tokens = reasoning_share(usage.completion_tokens, reasoning, replies);
    usage.reasoning_tokens = MIN(usage.reasoning_tokens, usage.completion_tokens);
    return usage;
}

bool received_sample(const Received *received, guint index, Sample *sample) {
    const Request *request = received->plan->request;
    const Choice *choice = &received->choices[index];
    if (choice->finish == FINISH_MISSING)
        return false;
    *sample = (Sample){.finish = choice->refused ? FINISH_REFUSED : choice->finish,
                       .text = g_utf8_make_valid(choice->text->str, (gssize)choice->text->len)};
    sample_set_reasoning(sample, choice->reasoning);
    endpoint_redact(received->plan->endpoint, &sample->text);
    if (sample->reasoning)
        endpoint_redact(received->plan->endpoint, &sample->reasoning);
    if (request->chat)
        sample_set_calls(sample, call_deltas_join(&choice->calls),
                         request->seed + received->plan->first + index);
    if (sample->calls)
        endpoint_redact(received->plan->endpoint, &sample->calls);
    if (request_cut_at_stop(request, sample->text) && sample->finish == FINISH_LENGTH)
        sample->finish = FINISH_STOP;
    if (request->want == WANT_WEIGHTS) {
        sample->weights = g_new0(double, g_strv_length(request->choices));
        label_weights_read(choice, request->choices, sample->weights);
        sample->finish = FINISH_STOP;
    }
    return true;
}
