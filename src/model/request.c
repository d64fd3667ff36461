#include "model/request.h"

#include "base/text.h"

#include <string.h>

static void message_clear(Message *message) {
    g_free(message->text);
}

Request *request_new(void) {
    Request *request = g_new0(Request, 1);
    request->messages = g_array_new(FALSE, FALSE, sizeof(Message));
    g_array_set_clear_func(request->messages, (GDestroyNotify)message_clear);
    request->samples = 1;
    return request;
}

void request_free(Request *request) {
    if (!request)
        return;
    g_array_unref(request->messages);
    g_strfreev(request->choices);
    g_strfreev(request->stop);
    g_strfreev(request->items);
    g_free(request->reply_start);
    g_free(request->grammar);
    g_free(request);
}

void request_add_message(Request *request, Role role, const char *text) {
    Message message = {role, g_strdup(text)};
    g_array_append_val(request->messages, message);
}

const Message *request_message(const Request *request, guint index) {
    return &g_array_index(request->messages, Message, index);
}

void request_add_context(Request *request, const Request *context) {
    GArray *messages = request->messages;
    for (guint i = context->messages->len, turn = messages->len - 1; i-- > 0;) {
        const Message *message = request_message(context, i);
        Message *first = &g_array_index(messages, Message, 0);
        if (message->role == ROLE_SYSTEM && first->role == ROLE_SYSTEM) {
            g_autofree char *own = first->text;
            first->text = g_strconcat(message->text, "\n\n", own, NULL);
            continue;
        }
        Message copy = {message->role, g_strdup(message->text)};
        g_array_insert_val(messages, copy.role == ROLE_SYSTEM ? 0 : turn, copy);
        turn += copy.role == ROLE_SYSTEM;
    }
}

const char *request_prompt(const Request *request) {
    return request_message(request, request->messages->len - 1)->text;
}

gsize request_bytes(const Request *request) {
    gsize bytes = request->reply_start ? strlen(request->reply_start) : 0;
    for (guint i = 0; i < request->messages->len; i++)
        bytes += strlen(request_message(request, i)->text);
    return request->chat ? MAX(bytes, strlen(request->chat->text)) : bytes;
}

const json_t *request_tools(const Request *request) {
    return request->chat ? request->chat->tools : NULL;
}

const char *request_schema(const Request *request) {
    return request_tools(request) ? request->chat->call_schema : request->schema;
}

// The closing NUL keeps neighbouring fields from running together.
static void digest_field(GChecksum *checksum, const char *text) {
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

// Only what is set, so that a request without them keeps the key that it has always had.
static void digest_settings(GChecksum *checksum, const RequestSettings *settings) {
    if (!settings->think.mode && !settings->top_p && !settings->extra_body)
        return;
    char top_p[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text = g_strdup_printf("think %d %u top_p %s body %s", settings->think.mode,
                                            settings->think.tokens,
                                            g_ascii_dtostr(top_p, sizeof top_p, settings->top_p),
                                            settings->extra_body ? settings->extra_body : "");
    digest_field(checksum, ""); // no stop text is empty
    digest_field(checksum, text);
}

// A reply is stored under this hash, and its seed is taken from it, so the hash of a request must
// never change. Nothing may go into it that a back end or a later release could choose differently.
// Hash a new member only when the user has set it, and after all that is here: a request without it
// then keeps its key. The enums are printed as numbers, and so are frozen.
_Static_assert(WANT_LINES == 1 && WANT_WEIGHTS == 2 && THINK_OFF == 1 && THINK_ON == 2, "frozen");
char *request_digest(const Request *request, const char *context) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    char temperature[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *settings = g_strdup_printf(
        "%u %d %u %u %u %s %u", request->messages->len, request->want, request->lines,
        request->samples, request->max_tokens,
        g_ascii_dtostr(temperature, sizeof temperature, request->temperature), request->seed);
    digest_field(checksum, context);
    digest_field(checksum, settings);
    for (guint i = 0; i < request->messages->len; i++) {
        digest_field(checksum, role_name(request_message(request, i)->role));
        digest_field(checksum, request_message(request, i)->text);
    }
    for (char **choice = request->choices; choice && *choice; choice++)
        digest_field(checksum, *choice);
    digest_field(checksum, request->watch.open ? "watched" : "");
    for (char **stop = request->stop; stop && *stop; stop++)
        digest_field(checksum, *stop);
    digest_settings(checksum, &request->settings);
    if (request->schema || request->fence) {
        digest_field(checksum, "");
        digest_field(checksum, request->schema ? request->schema : request->fence);
    }
    if (request->chat) {
        digest_field(checksum, request->leaves_temperature ? "chat as it came" : "chat");
        digest_field(checksum, request->chat->text);
    }
    for (char **item = request->items; item && *item; item++) {
        digest_field(checksum, "");
        digest_field(checksum, *item);
    }
    if (request->reply_start) {
        digest_field(checksum, "");
        digest_field(checksum, "reply start");
        digest_field(checksum, request->reply_start);
    }
    if (request->want == WANT_HIDDEN) {
        g_autofree char *depths = g_strdup_printf("depths %u", request->depths);
        digest_field(checksum, depths);
    }
    if (request->must_choose || request->shared_bytes) {
        g_autofree char *terms =
            g_strdup_printf("must choose %d after %u", request->must_choose, request->shared_bytes);
        digest_field(checksum, terms);
    }
    if (request->grammar) {
        digest_field(checksum, "grammar");
        digest_field(checksum, request->grammar);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

char *request_prefix_digest(const Request *request, guint count) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < count; i++)
        digest_field(checksum, request_message(request, i)->text);
    return count ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

const char *request_cut_at_stop(const Request *request, char *text) {
    return text_cut_at_first(text, request->stop);
}

bool watching_cuts(Watching *watching, const Request *request, GString *text) {
    const LineWatch *watch = &request->watch;
    if (watch->open && !watching->reader)
        watching->reader = watch->open(watch->payload);
    for (; watch->open && watching->searched < text->len; watching->searched++) {
        if (text->str[watching->searched] != '\n')
            continue;
        g_autofree char *line = g_utf8_make_valid(text->str + watching->read,
                                                  (gssize)(watching->searched - watching->read));
        watching->read = watching->searched + 1;
        if (watch->has_enough(watching->reader, line))
            return g_string_truncate(text, watching->searched) != NULL;
    }
    return false;
}

void watching_clear(Watching *watching, const Request *request) {
    if (watching->reader)
        request->watch.close(watching->reader);
}

Reply *reply_new(guint count) {
    Reply *reply = g_new0(Reply, 1);
    reply->samples = g_new0(Sample, count);
    reply->count = count;
    return reply;
}

void reply_free(Reply *reply) {
    if (!reply)
        return;
    for (guint i = 0; i < reply->count; i++)
        sample_clear(&reply->samples[i]);
    g_free(reply->samples);
    g_free(reply);
}

guint reply_missing(const Reply *reply) {
    guint missing = 0;
    for (guint i = 0; i < reply->count; i++)
        missing += reply->samples[i].finish == FINISH_MISSING;
    return missing;
}

void sample_set_reasoning(Sample *sample, const GString *reasoning) {
    g_autofree char *text = g_strstrip(g_utf8_make_valid(reasoning->str, (gssize)reasoning->len));
    sample->reasoning = *text ? g_steal_pointer(&text) : NULL;
}

void sample_set_calls(Sample *sample, json_t *calls, guint32 seed) {
    for (size_t i = 0; i < json_array_size(calls); i++)
        if (text_is_blank(json_text_at(json_array_get(calls, i), "id")))
            json_object_set_new(json_array_get(calls, i), "id",
                                json_sprintf("call_%08x%zu", seed, i));
    sample->calls = json_array_size(calls) ? json_to_text(calls, 0) : NULL;
    json_decref(calls);
}

gsize sample_bytes(const Sample *sample) {
    const char *texts[] = {sample->text, sample->reasoning, sample->calls};
    gsize bytes = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        bytes += texts[i] ? strlen(texts[i]) + 1 : 0;
    return bytes;
}

void sample_clear(Sample *sample) {
    g_free(sample->calls);
    g_free(sample->opaque);
    g_free(sample->stop_text);
    g_free(sample->reasoning);
    g_free(sample->text);
    g_free(sample->weights);
    g_bytes_unref(sample->hidden);
    *sample = (Sample){0};
}

void sample_copy(Sample *to, const Sample *from, const Request *request) {
    *to = (Sample){.finish = from->finish,
                   .text = g_strdup(from->text),
                   .reasoning = g_strdup(from->reasoning),
                   .calls = g_strdup(from->calls),
                   .opaque = g_strdup(from->opaque),
                   .stop_text = g_strdup(from->stop_text)};
    to->hidden = from->hidden ? g_bytes_ref(from->hidden) : NULL;
    if (from->weights)
        to->weights = g_memdup2(from->weights, g_strv_length(request->choices) * sizeof(double));
}

void usage_add(Usage *total, const Usage *part) {
    total->calls += part->calls;
    total->cost += part->cost;
    total->prompt_tokens += part->prompt_tokens;
    total->completion_tokens += part->completion_tokens;
    total->reasoning_tokens += part->reasoning_tokens;
    total->reused_tokens += part->reused_tokens;
    total->cache_write_tokens += part->cache_write_tokens;
    total->estimated_calls += part->estimated_calls;
}

const char *want_missing_advice(Want want) {
    if (want == WANT_HIDDEN)
        return "a learned judge reads hidden states, which only a model that runs in-process shows; "
               "give one with --judge-model FILE.gguf";
    if (want == WANT_WEIGHTS)
        return "it gives no log-probabilities; use evaluate=value, which reads verdicts as text";
    return want == WANT_LINES ? "it takes no grammar; use grammar=off" : NULL;
}

const char *role_name(Role role) {
    static const char *const names[] = {"system", "user", "assistant"};
    return names[role];
}
