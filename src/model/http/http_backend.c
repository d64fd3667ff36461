// The HTTP back end as model.c sees it: a model's endpoints, and the questions about its server.
#include "base/error.h"
#include "base/text.h"
#include "model/http/client.h"
#include "model/http/server_query.h"
#include "model/http/truncation.h"
#include "model/model.h"

typedef struct {
    GPtrArray *endpoints;    // Endpoint, one for each replica
    atomic_bool was_reached; // when its server was asked for its model
} HttpModel;

// The first endpoint stands for all in what names or describes the model.
static const Endpoint *first_endpoint(const Model *model) {
    return ((const HttpModel *)model->state)->endpoints->pdata[0];
}

static bool accepts(const ModelAddress *address) {
    return true;
}

static bool init(Model *model, const ModelAddress *address, GError **error) {
    HttpModel *http = model->state = g_new0(HttpModel, 1);
    http->endpoints = g_ptr_array_new_with_free_func((GDestroyNotify)endpoint_free);
    g_auto(GStrv) urls = address->base_url ? g_strsplit(address->base_url, "\n", -1) : NULL;
    do {
        Endpoint *endpoint = endpoint_new(address->name, urls ? urls[http->endpoints->len] : NULL,
                                          address->key_env, error);
        if (!endpoint)
            return false;
        g_ptr_array_add(http->endpoints, endpoint);
    } while (urls && urls[http->endpoints->len]);
    const Endpoint *first = first_endpoint(model);
    model->default_context = first->service->silent_context;
    model->key_variable = first->key_env;
    model->writes_cache = first->service->writes_cache;
    model->may_be_swapped =
        first->service->takes_any_name || g_str_equal(first->model, UNNAMED_MODEL);
    if (!model->options.concurrency)
        model->options.concurrency = DEFAULT_CONCURRENCY * http->endpoints->len;
    return true;
}

static void free_state(void *state) {
    g_ptr_array_unref(((HttpModel *)state)->endpoints);
    g_free(state);
}

static Backend *open_client(const Model *model, const Observer *observer, GError **error) {
    return client_open(((const HttpModel *)model->state)->endpoints, &model->options);
}

static bool check(const Model *model, Want want, GError **error) {
    const Endpoint *endpoint = first_endpoint(model);
    const Service *service = endpoint->service;
    if (endpoint->needs_key && !endpoint->key)
        return fail(error, ERROR_USAGE, "%s needs a key: set %s", service->name, service->key_env);
    if ((want == WANT_WEIGHTS && service->lacks_logprobs) ||
        (want == WANT_LINES && !service->grammar_fields))
        return fail(error, ERROR_USAGE, "%s: %s", service->name, want_missing_advice(want));
    return true;
}

static char *location(const Model *model) {
    return g_strjoin(" ", first_endpoint(model)->shown_url, first_endpoint(model)->model, NULL);
}

static int compare_texts(const void *first, const void *second) {
    return g_strcmp0(*(char *const *)first, *(char *const *)second);
}

// An id may be an alias that stays, so vLLM's path and llama-server's sizes count too.
static char *describe(const json_t *listing, const Endpoint *endpoint) {
    const json_t *models = json_object_get(listing, "data");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        const json_t *meta = json_object_get(model, "meta");
        if (g_strcmp0(json_text_at(model, "id"), endpoint->model) == 0 &&
            !g_str_equal(endpoint->model, UNNAMED_MODEL))
            return NULL;
        g_autoptr(json_t) facts =
            json_pack("[O?O?O?O?]", json_object_get(model, "id"), json_object_get(model, "root"),
                      json_object_get(meta, "n_params"), json_object_get(meta, "size"));
        g_ptr_array_add(lines, json_to_text(facts, 0));
    }
    g_ptr_array_sort(lines, compare_texts);
    g_ptr_array_add(lines, NULL);
    return lines->len > 1 ? g_strjoinv("\n", (char **)lines->pdata) : NULL;
}

static bool is_busy(long status) {
    return status == ANSWER_LOST || status == 408 || status == 429 ||
           (status >= 502 && status <= 504);
}

// Asks which model is behind a server that answers to any name. The first of the replicas that
// answers is believed. One that is busy, as while it loads a model, is asked again; so is one that
// cannot be reached, if it was reached before.
static bool ask_served(Model *model, const Observer *observer, ServedModel *served,
                       GError **error) {
    HttpModel *http = model->state;
    ServerQuery query = {
        .endpoint = http->endpoints->pdata[0], .options = &model->options, .observer = observer};
    bool was_reached = http->was_reached;
    g_auto(ServerAnswer) answer = {0};
    for (guint retry = 1;; retry++) {
        for (guint i = 0; i < http->endpoints->len; i++) {
            query.endpoint = http->endpoints->pdata[i];
            if (!server_query_ask(&query, "models", NULL, &answer, error))
                return false;
            was_reached |= answer.status != ANSWER_UNREACHABLE;
            if (answer.status != ANSWER_UNREACHABLE && !is_busy(answer.status)) {
                *served = (ServedModel){true, describe(answer.document, query.endpoint)};
                http->was_reached = true;
                return true;
            }
        }
        if (!was_reached)
            return true;
        g_autofree char *why =
            answer.status > 0 ? g_strdup_printf("HTTP %ld", answer.status) : g_strdup("no reply");
        if (retry > model->options.retries)
            return fail(error, ERROR_MODEL,
                        "%s: the server does not say which model it has (%s); gave up after %u "
                        "attempt%s",
                        query.endpoint->shown_url, why, retry, text_plural(retry));
        double delay = rate_limit_retry_delay(retry, 0, false);
        g_autofree char *text =
            g_strdup_printf("the server does not say which model it has (%s); retry %u of %u in "
                            "%.1f s",
                            why, retry, model->options.retries, delay);
        observer->notice(observer->payload, text);
        if (!server_query_pause(&query, delay, error))
            return false;
    }
}

static bool may_truncate(const Model *model, const Request *request) {
    return truncation_is_possible(first_endpoint(model), request);
}

static guint context_listed(const json_t *running, const char *name) {
    g_autofree char *tagged = g_strconcat(name, ":latest", NULL);
    const json_t *models = json_object_get(running, "models");
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *listed = json_text_at(json_array_get(models, i), "name");
        if (listed && (!g_ascii_strcasecmp(listed, name) || !g_ascii_strcasecmp(listed, tagged)))
            return (guint)json_count_at(json_array_get(models, i), "context_length");
    }
    return 0;
}

// Has Ollama load the model, and gives no window for another server.
// A model that is running may have been loaded with another client's context, which a chat
// completion would not keep. A request with no prompt loads it as that would.
static bool ask_replica_for_window(const ServerQuery *query, ContextWindow *window,
                                   GError **error) {
    const Endpoint *endpoint = query->endpoint;
    g_autoptr(json_t) load = json_pack("{sssb}", "model", endpoint->model, "stream", false);
    g_auto(ServerAnswer) answer = {0};
    if (!server_query_ask(query, "../api/ps", NULL, &answer, error))
        return false;
    bool is_ollama = json_is_array(json_object_get(answer.document, "models"));
    if (is_ollama && !(server_query_ask(query, "../api/generate", load, &answer, error) &&
                       server_query_ask(query, "../api/ps", NULL, &answer, error)))
        return false;
    guint told = context_listed(answer.document, endpoint->model);
    guint by_default = endpoint->service->silent_context;
    guint given = query->options->context;
    *window = (ContextWindow){told ? told : by_default && given ? given : by_default, told != 0};
    return true;
}

static bool ask_window(const Model *model, const Observer *observer, ContextWindow *window,
                       GError **error) {
    const GPtrArray *endpoints = ((const HttpModel *)model->state)->endpoints;
    for (guint i = 0; i < endpoints->len; i++) {
        ContextWindow own = {0};
        if (!ask_replica_for_window(&(ServerQuery){endpoints->pdata[i], &model->options, observer},
                                    &own, error))
            return false;
        if (own.tokens && (!window->tokens || own.tokens < window->tokens))
            *window = own;
    }
    return true;
}

// It has no other capability that every service and model share.
const BackendType http_backend = {
    .can = {.pass_images = true},
    .accepts = accepts,
    .open = open_client,
    .init = init,
    .free_state = free_state,
    .check = check,
    .location = location,
    .ask_served = ask_served,
    .may_truncate = may_truncate,
    .ask_window = ask_window,
};
