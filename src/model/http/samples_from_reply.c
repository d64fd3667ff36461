// Turns what a dialect has read into samples, with their tool calls and label weights, and usage.
#include "model/http/dialect.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { BYTES_PER_TOKEN = 3 }; // English runs nearer 4, so estimates err on the high side

// Services differ in whether they list the tokens of reasoning and of its markers, but all list
// those of the reply last. NULL when the model only thought.
static const json_t *first_token_of_reply(const ReceivedChoice *choice) {
    enum { MOST_TRAILING = 64 }; // bytes after the reply, such as the end of the turn
    g_autofree char *reply = text_trimmed(choice->text->str);
    g_autoptr(GString) text = g_string_new(NULL);
    const json_t *token;
    size_t index;
    json_array_foreach(choice->tokens, index, token) {
        json_append_string(text, json_object_get(token, "token"));
    }
    if (!*reply)
        return choice->reasoning->len ? NULL : json_array_get(choice->tokens, 0);
    gsize searched = MIN(text->len, strlen(reply) + MOST_TRAILING);
    const char *start = g_strrstr(text->str + text->len - searched, reply);
    gsize passed = 0;
    json_array_foreach(choice->tokens, index, token) {
        passed += json_string_length(json_object_get(token, "token"));
        if (!start || text->str + passed > start)
            return token;
    }
    return NULL;
}

// A token counts for the label that it begins, in any case and after any space.
static double mass_of(const char *label, const json_t *likeliest) {
    double mass = 0;
    for (size_t i = 0; i < json_array_size(likeliest); i++) {
        const json_t *logprob = json_object_get(json_array_get(likeliest, i), "logprob");
        const char *text = json_text_at(json_array_get(likeliest, i), "token");
        g_autofree char *token = text_folded(text && json_is_number(logprob) ? text : "");
        if (strlen(token) >= MIN(2, strlen(label)) && g_str_has_prefix(label, token))
            mass += exp(fmin(json_number_value(logprob), 0));
    }
    return mass;
}

// How likely each label is as the start of the reply, from the service's log-probabilities. Returns
// whether the labels hold enough probability to mean anything, and only then fills `weights`, which
// sum to 1. `weights` may be NULL.
static bool label_weights_read(const ReceivedChoice *choice, char *const *labels, double *weights) {
    const json_t *likeliest = json_object_get(first_token_of_reply(choice), "top_logprobs");
    double total = 0;
    for (guint i = 0; labels[i]; i++)
        total += mass_of(labels[i], likeliest);
    if (total < LEAST_LABEL_MASS)
        return false;
    for (guint i = 0; weights && labels[i]; i++)
        weights[i] = mass_of(labels[i], likeliest) / total;
    return true;
}

void received_init(Received *received, const RequestPlan *plan) {
    *received = (Received){.plan = plan, .choices = g_new0(ReceivedChoice, plan->count)};
    for (guint i = 0; i < plan->count; i++)
        received->choices[i] = (ReceivedChoice){g_string_new(NULL), g_string_new(NULL)};
}

void received_clear(Received *received) {
    for (guint i = 0; i < received->plan->count; i++) {
        g_string_free(received->choices[i].text, TRUE);
        g_string_free(received->choices[i].reasoning, TRUE);
        json_decref(received->choices[i].tokens);
        message_deltas_clear(&received->choices[i].deltas);
    }
    g_free(received->choices);
    json_decref(received->error);
}

ReceivedChoice *received_choice(Received *received, gint64 index) {
    if (index >= received->plan->count)
        return NULL;
    received->seen = MAX(received->seen, (guint)index + 1);
    return &received->choices[index];
}

void received_note_stop(const Received *received, ReceivedChoice *choice, const char *named) {
    for (char **stop = received->plan->request->stop; stop && *stop; stop++)
        if (g_strcmp0(*stop, named) == 0)
            choice->stop_text = *stop;
}

void received_finish(Received *received) {
    for (ReceivedChoice *choice = received->choices; choice < received->choices + received->seen;
         choice++)
        reasoning_finish(&choice->scan, choice->text, choice->reasoning);
}

static gsize bytes_of(const ReceivedChoice *choice) {
    return choice->text->len + choice->reasoning->len + choice->deltas.argument_bytes;
}

bool received_needs_room(const Received *received, guint index) {
    const RequestPlan *plan = received->plan;
    const Request *request = plan->request;
    const ReceivedChoice *choice = &received->choices[index];
    bool has_thought = choice->scan.markers || !text_is_blank(choice->reasoning->str);
    bool is_final = choice->refused || choice->deltas.calls || request->is_relayed ||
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
    for (const ReceivedChoice *choice = received->choices + from;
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
    const ReceivedChoice *choice = &received->choices[index];
    if (choice->finish == FINISH_MISSING)
        return false;
    *sample = (Sample){.finish = choice->refused ? FINISH_REFUSED : choice->finish,
                       .text = g_utf8_make_valid(choice->text->str, (gssize)choice->text->len)};
    sample_set_reasoning(sample, choice->reasoning);
    endpoint_redact(received->plan->endpoint, &sample->text);
    if (sample->reasoning)
        endpoint_redact(received->plan->endpoint, &sample->reasoning);
    if (request->chat)
        sample_set_calls(sample, message_deltas_calls(&choice->deltas),
                         request->seed + received->plan->first + index);
    if (request_tools(request) && !sample->calls && sample->finish == FINISH_STOP)
        sample_set_calls(sample, tool_text_take_calls(sample->text, request_tools(request)),
                         request->seed + received->plan->first + index);
    if (sample->calls)
        endpoint_redact(received->plan->endpoint, &sample->calls);
    g_autoptr(json_t) opaque = message_deltas_opaque(&choice->deltas);
    if (opaque) {
        sample->opaque = json_to_text(opaque, 0);
        endpoint_redact(received->plan->endpoint, &sample->opaque);
    }
    const char *cut_at = request_cut_at_stop(request, sample->text);
    if (cut_at && sample->finish == FINISH_LENGTH)
        sample->finish = FINISH_STOP;
    if (request->chat)
        sample->stop_text = g_strdup(cut_at ? cut_at : choice->stop_text);
    if (request->want == WANT_WEIGHTS) {
        sample->weights = g_new0(double, g_strv_length(request->choices));
        label_weights_read(choice, request->choices, sample->weights);
        sample->finish = FINISH_STOP;
    }
    return true;
}
