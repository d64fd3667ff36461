#include "model/http/server_query.h"

#include "base/error.h"
#include "model/http/client.h"

enum { LOOK_MS = 100 };

void server_answer_clear(ServerAnswer *answer) {
    json_decref(answer->document);
    *answer = (ServerAnswer){0};
}

static bool may_wait(const ServerQuery *query, GError **error) {
    const Observer *observer = query->observer;
    return observer->advance(observer->payload, "waiting for the model", 0, 0) ||
           fail(error, ERROR_CANCELLED, "cancelled");
}

// It keeps the endpoint's query, which may be what lets a client in.
static char *url_of(const Endpoint *endpoint, const char *route) {
    g_autoptr(GUri) uri = g_uri_parse(endpoint->url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *joined = g_build_path("/", g_uri_get_path(uri), "../..", route, NULL);
    g_autofree char *path = g_canonicalize_filename(joined, "/");
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), g_uri_get_userinfo(uri),
                      g_uri_get_host(uri), g_uri_get_port(uri), path, g_uri_get_query(uri), NULL);
}

static bool perform(const ServerQuery *query, CURL *easy, GError **error) {
    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, easy);
    gint64 quiet_until = g_get_monotonic_time() + LOOK_MS * G_TIME_SPAN_MILLISECOND;
    int running = 0;
    while (curl_multi_perform(multi, &running) == CURLM_OK && running &&
           (g_get_monotonic_time() < quiet_until || may_wait(query, error)))
        curl_multi_poll(multi, NULL, 0, LOOK_MS, NULL);
    curl_multi_remove_handle(multi, easy);
    curl_multi_cleanup(multi);
    return !*error;
}

bool server_query_ask(const ServerQuery *query, const char *route, const json_t *body,
                      ServerAnswer *answer, GError **error) {
    g_autofree char *url = url_of(query->endpoint, route);
    g_autofree char *sent = body ? json_to_text(body, 0) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(CURL) easy = curl_handle_new(url);
    struct curl_slist *headers = attempt_headers(query->endpoint, &openai_dialect);
    if (sent)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, sent);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)MAX(query->options->timeout * 1000, 1));
    curl_collect_body(easy, text);
    GError *failure = NULL;
    bool has_ended = perform(query, easy, &failure);
    curl_slist_free_all(headers);
    if (!has_ended) {
        g_propagate_error(error, failure);
        return false;
    }
    long sent_bytes = 0;
    server_answer_clear(answer);
    curl_easy_getinfo(easy, CURLINFO_REQUEST_SIZE, &sent_bytes);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &answer->status);
    if (!answer->status && !sent_bytes)
        answer->status = ANSWER_UNREACHABLE;
    if (answer->status == 200)
        answer->document = json_load_lossy(text->str, text->len, 0);
    return true;
}

bool server_query_pause(const ServerQuery *query, double seconds, GError **error) {
    for (gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
         g_get_monotonic_time() < end; g_usleep(LOOK_MS * G_TIME_SPAN_MILLISECOND))
        if (!may_wait(query, error))
            return false;
    return true;
}
