#include "model/http/attempt.h"

#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

enum { STREAM_OVERHEAD = 16 }; // each token of a stream comes in an envelope of its own

struct curl_slist *attempt_headers(const Endpoint *endpoint, const Dialect *dialect) {
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:");
    if (dialect->header)
        headers = curl_slist_append(headers, dialect->header);
    if (!endpoint->key)
        return headers;
    const char *name = endpoint->service->key_header;
    g_autofree char *line = name ? g_strdup_printf("%s: %s", name, endpoint->key)
                                 : g_strconcat("Authorization: Bearer ", endpoint->key, NULL);
    return curl_slist_append(headers, line);
}

static long status_of(const HttpAttempt *attempt) {
    long status = 0;
    curl_easy_getinfo(attempt->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

// A chat's arguments and opaque members keep their whole numbers, which are marked if need be.
static json_t *parse(const HttpAttempt *attempt, const char *text, size_t length) {
    if (!attempt->plan.request->chat)
        return json_load_lossy(text, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL);
    json_t *plain = json_load_lossy(text, length, JSON_ALLOW_NUL);
    if (plain)
        return plain;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    g_autofree char *marked = json_mark_numbers(valid, true);
    return json_load_lossy(marked, strlen(marked), JSON_ALLOW_NUL);
}

static void relay_news(HttpAttempt *attempt, ReceivedChoice *choice) {
    reasoning_scan(&choice->scan, choice->text, choice->reasoning);
    g_autofree char *delta = relay_advance(&attempt->relay, attempt->plan.request, &choice->scan,
                                           choice->text, choice->reasoning);
    if (!delta)
        return;
    endpoint_redact(attempt->plan.endpoint, &delta);
    attempt->call->notice(attempt->call, NOTICE_DELTA, delta);
}

static void read_event(void *payload, const char *data, size_t length) {
    HttpAttempt *attempt = payload;
    if (attempt->is_cut || text_is_blank(data) || strcmp(data, "[DONE]") == 0)
        return;
    g_autoptr(json_t) event = parse(attempt, data, length);
    attempt->is_garbled |= !event;
    // Anthropic sends only pings while its model writes a long argument, or thinks unseen.
    bool is_writing = attempt->plan.request->chat && attempt->received.seen;
    if (!event || (g_strcmp0(json_text_at(event, "type"), "ping") == 0 && !is_writing))
        return;
    attempt->last_heard = g_get_monotonic_time();
    ReceivedChoice *choice = attempt->received.choices;
    gsize bytes_before = choice->text->len + choice->reasoning->len;
    attempt->dialect->read(&attempt->received, event, true);
    attempt->has_begun = !attempt->received.error;
    call_count_written(attempt->call, choice->text->len + choice->reasoning->len > bytes_before);
    if (attempt->plan.request->is_relayed || attempt->plan.request->is_previewed)
        relay_news(attempt, choice);
    if (attempt->plan.count == 1 && choice->finish == FINISH_MISSING &&
        reasoning_scan(&choice->scan, choice->text, choice->reasoning) &&
        (attempt->is_cut = watching_cuts(&attempt->watching, attempt->plan.request, choice->text)))
        choice->finish = FINISH_STOP;
}

bool attempt_is_oversized(const HttpAttempt *attempt) {
    gsize held = attempt->body->len + attempt->events.line->len + attempt->events.data->len;
    for (guint i = 0; attempt->is_stream && i < attempt->received.seen; i++)
        held += attempt->received.choices[i].text->len +
                attempt->received.choices[i].reasoning->len +
                attempt->received.choices[i].deltas.bytes;
    return held > LIMIT_REPLY_BYTES || attempt->size > (gsize)LIMIT_REPLY_BYTES * STREAM_OVERHEAD;
}

static size_t take_bytes(char *bytes, size_t one, size_t size, void *payload) {
    HttpAttempt *attempt = payload;
    if (attempt->size == 0)
        attempt->is_stream =
            status_of(attempt) == 200 &&
            g_str_has_prefix(curl_reply_header(attempt->easy, "content-type"), "text/event-stream");
    attempt->size += size;
    if (attempt->is_stream) {
        event_stream_feed(&attempt->events, bytes, size);
    } else {
        g_string_append_len(attempt->body, bytes, (gssize)size);
        if (!text_is_blank(attempt->body->str + attempt->body->len - size))
            attempt->last_heard = g_get_monotonic_time();
    }
    return attempt->is_cut || attempt_is_oversized(attempt) ? 0 : size;
}

// libcurl quietly sends a request again when a reused connection dies, behind the budget's back.
static int send_only_once(void *payload, char *remote, char *local, int remote_port,
                          int local_port) {
    HttpAttempt *attempt = payload;
    bool again = attempt->was_sent;
    attempt->was_sent = true;
    return again ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

HttpAttempt *attempt_new(const RequestPlan *plan, const Dialect *dialect, GHashTable *escaped,
                         struct curl_slist *headers, Call *call, void *owner) {
    HttpAttempt *attempt = g_new0(HttpAttempt, 1);
    attempt->plan = *plan;
    attempt->dialect = dialect;
    attempt->call = call;
    attempt->body = g_string_new(NULL);
    attempt->last_heard = g_get_monotonic_time();
    event_stream_init(&attempt->events, read_event, attempt);
    received_init(&attempt->received, &attempt->plan);
    attempt->request_body = dialect->write(plan, escaped);

    CURL *easy = attempt->easy = curl_handle_new(plan->endpoint->url);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, attempt->request_body);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, send_only_once);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, attempt);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, owner);
    return attempt;
}

void attempt_free(HttpAttempt *attempt) {
    if (!attempt)
        return;
    curl_easy_cleanup(attempt->easy);
    watching_clear(&attempt->watching, attempt->plan.request);
    received_clear(&attempt->received);
    event_stream_clear(&attempt->events);
    json_decref(attempt->document);
    g_string_free(attempt->body, TRUE);
    g_free(attempt->request_body);
    g_free(attempt);
}

static const char *redirect_of(const HttpAttempt *attempt) {
    const char *url = NULL;
    curl_easy_getinfo(attempt->easy, CURLINFO_REDIRECT_URL, &url);
    return url;
}

bool attempt_was_refused(HttpAttempt *attempt, Refusal *refusal) {
    long status = status_of(attempt);
    if (attempt->is_stream) {
        event_stream_feed(&attempt->events, "\n\n", 2);
    } else if (!attempt_is_oversized(attempt)) {
        attempt->document = parse(attempt, attempt->body->str, attempt->body->len);
        attempt->is_garbled = !attempt->document;
        if (attempt->document && status == 200)
            attempt->dialect->read(&attempt->received, attempt->document, false);
    }
    received_finish(&attempt->received);
    if (status <= 200 && !attempt->received.error)
        return false;
    *refusal = (Refusal){
        .status = status,
        .document = status == 200 ? attempt->received.error : attempt->document,
        .body = attempt->body->str,
        .location = redirect_of(attempt),
        .retry_after = curl_asked_wait(attempt->easy),
        .forbids_retry = strcmp(curl_reply_header(attempt->easy, "x-should-retry"), "false") == 0};
    return true;
}
