// The OpenAI chat completions dialect, with the ways in which its other speakers differ.
#include "base/text.h"
#include "model/http/dialect.h"

#include <string.h>

enum { TOP_LOGPROBS = 20, FEW_LOGPROBS = 5 };

// In GBNF. A grammar cannot forbid repeats; the search merges those.
static char *grammar_of(const Request *request) {
    GString *grammar = g_string_new("root ::= line");
    for (guint i = 1; i < request->lines; i++)
        g_string_append(grammar, " \"\\n\" line");
    for (char **choice = request->choices; *choice; choice++) {
        g_autoptr(json_t) string = json_string(*choice);
        g_autofree char *quoted = json_to_text(string, 0);
        g_string_append_printf(grammar, "%s%s", choice == request->choices ? "\nline ::= " : " | ",
                               quoted);
    }
    return g_string_free(g_string_append_c(grammar, '\n'), FALSE);
}

static void add_grammar(json_t *body, const Shipment *shipment) {
    g_autofree char *grammar = grammar_of(shipment->request);
    guint fields = shipment->endpoint->service->grammar_fields;
    if (fields & GRAMMAR_LLAMA)
        json_object_set_new(body, "grammar", json_string(grammar));
    if (fields & GRAMMAR_VLLM)
        json_object_set_new(body, "structured_outputs", json_pack("{ss}", "grammar", grammar));
    if (fields & GRAMMAR_SGLANG)
        json_object_set_new(body, "ebnf", json_string(grammar));
}

// Few-shot turns are most of every request, so their JSON is kept.
static void append_content(GString *body, const char *text, GHashTable *spelt) {
    enum { MOST_KEPT = 256, LONGEST_KEPT = 4096 };
    const char *known = spelt ? g_hash_table_lookup(spelt, text) : NULL;
    g_autoptr(json_t) string = known ? NULL : json_string(text);
    gsize start = body->len;
    if (known)
        g_string_append(body, known);
    else
        json_append_to(body, string, 0);
    if (known || !spelt || body->len - start > LONGEST_KEPT)
        return;
    if (g_hash_table_size(spelt) == MOST_KEPT)
        g_hash_table_remove_all(spelt);
    g_hash_table_insert(spelt, g_strdup(text), g_strdup(body->str + start));
}

static char *with_messages(const json_t *settings, const Request *request, GHashTable *spelt) {
    GString *body = g_string_new("{");
    json_append_to(body, settings, JSON_EMBED | BODY_PRECISION);
    g_string_append(body, ",\"messages\":[");
    for (guint i = 0; i < request->messages->len; i++) {
        bool is_last = i + 1 == request->messages->len;
        g_string_append(g_string_append(body, "{\"role\":\""),
                        role_name(request_message(request, i)->role));
        append_content(g_string_append(body, "\",\"content\":"), request_message(request, i)->text,
                       is_last ? NULL : spelt);
        g_string_append(body, is_last ? "}]}" : "},");
    }
    return g_string_free(body, FALSE);
}

static char *write_request(const Shipment *shipment, GHashTable *spelt) {
    const Request *request = shipment->request;
    const Quirks *quirks = &shipment->quirks;
    g_autoptr(json_t) body =
        json_pack("{sssI}", "model", shipment->endpoint->model,
                  quirks->new_limit_name ? "max_completion_tokens" : "max_tokens",
                  (json_int_t)shipment->max_tokens);
    if (shipment->count > 1)
        json_object_set_new(body, "n", json_integer(shipment->count));
    if (!quirks->no_temperature)
        json_object_set_new(body, "temperature", json_real(request->temperature));
    if (!quirks->no_seed)
        json_object_set_new(body, "seed", json_integer(request->seed + shipment->first));
    if (request->stop && !quirks->no_stop)
        json_object_set_new(body, "stop", json_from_strv(request->stop));
    if (shipment->stream)
        json_object_set_new(body, "stream", json_true());
    if (shipment->stream && !quirks->no_stream_options)
        json_object_set_new(body, "stream_options", json_pack("{sb}", "include_usage", true));
    if (request->want == WANT_LINES)
        add_grammar(body, shipment);
    if (request->want == WANT_WEIGHTS) {
        json_object_set_new(body, "logprobs", json_true());
        json_object_set_new(body, "top_logprobs",
                            json_integer(quirks->few_logprobs ? FEW_LOGPROBS : TOP_LOGPROBS));
    }
    return with_messages(body, request, spelt);
}

static void read_finish(Choice *choice, const char *reason) {
    static const char *const broken_off[] = {"error", "abort", "aborted",
                                             "insufficient_system_resource", NULL};
    if (text_index(reason, broken_off) >= 0)
        return;
    choice->finish = strcmp(reason, "length") == 0 ? FINISH_LENGTH : FINISH_STOP;
    choice->refused |= strcmp(reason, "content_filter") == 0;
}

// Reasoning comes in fields of its own, which are never part of the sample.
static void read_choice(Choice *choice, const json_t *entry, bool event) {
    const json_t *message = json_object_get(entry, event ? "delta" : "message");
    const json_t *content = json_object_get(message, "content");
    choice_append(choice, content);
    for (size_t i = 0; i < json_array_size(content); i++)
        if (g_strcmp0(json_text_at(json_array_get(content, i), "type"), "text") == 0)
            choice_append(choice, json_object_get(json_array_get(content, i), "text"));
    choice->refused |= !text_is_blank(json_text_at(message, "refusal"));

    const json_t *tokens = json_object_get(json_object_get(entry, "logprobs"), "content");
    json_t *likeliest = json_object_get(json_array_get(tokens, 0), "top_logprobs");
    if (!choice->logprobs && json_array_size(likeliest))
        choice->logprobs = json_incref(likeliest);

    const char *reason = json_text_at(entry, "finish_reason");
    if (!text_is_blank(reason))
        read_finish(choice, reason);
    else if (!event && json_is_object(message))
        choice->finish = FINISH_STOP;
}

static void read_usage(Received *received, const json_t *document, bool event) {
    const json_t *usage = json_object_get(document, "usage");
    if (!json_is_object(usage))
        usage = json_object_get(json_object_get(document, "x_groq"), "usage");
    gint64 prompt = json_count_at(usage, "prompt_tokens");
    // Gemini counts its thinking only in the total.
    gint64 completion = MAX(json_count_at(usage, "completion_tokens"),
                            json_count_at(usage, "total_tokens") - prompt);
    if (prompt + completion == 0)
        return;
    // llama-server, known by its timings, counts one choice at a time.
    bool per_choice = received->shipment->endpoint->service->counts_one_choice ||
                      json_object_get(document, "timings");
    if (per_choice && event)
        completion += received->usage.completion_tokens;
    const json_t *details = json_object_get(usage, "prompt_tokens_details");
    gint64 reused = MAX(json_count_at(details, "cached_tokens"),
                        json_count_at(usage, "prompt_cache_hit_tokens"));
    received->has_usage = true;
    received->usage_of_one_choice = per_choice && !event;
    received->usage = (Usage){.prompt_tokens = prompt,
                              .completion_tokens = completion,
                              .reused_tokens = MIN(reused, prompt),
                              .cost = MAX(json_number_value(json_object_get(usage, "cost")), 0),
                              .cache_write_tokens = json_count_at(details, "cache_write_tokens")};
}

static void keep_error(Received *received, json_t *holder) {
    const json_t *error = json_object_get(holder, "error");
    if (!received->error && (json_is_object(error) || json_is_string(error)))
        received->error = json_incref(holder);
}

static void read_reply(Received *received, json_t *document, bool event) {
    json_t *choices = json_object_get(document, "choices");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_t *entry = json_array_get(choices, i);
        Choice *choice =
            received_choice(received, event ? json_count_at(entry, "index") : (gint64)i);
        if (choice)
            read_choice(choice, entry, event);
        keep_error(received, entry);
    }
    read_usage(received, document, event);
    keep_error(received, json_is_array(document) ? json_array_get(document, 0) : document);
    keep_error(received, json_object_get(document, "x_groq"));
}

const Dialect openai_dialect = {.write = write_request, .read = read_reply};
