// The routes: models, health, metrics, stored runs and searches; and the table of them.
#include "server/chat_handler.h"

#include <string.h>

static json_t *model_entry(const HttpRequest *request, const char *name) {
    const Server *server = request->server;
    json_t *entry = json_pack("{so ss sI ss}", "id", json_text_or_null(name), "object", "model",
                              "created", (json_int_t)server->started, "owned_by", "reckon");
    if (request->protocol->describe_model)
        request->protocol->describe_model(entry, server->started);
    return entry;
}

static Answered route_models(const HttpRequest *request) {
    g_autoptr(json_t) names = catalog_names(request->server->catalog);
    json_t *entries = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_append_new(entries,
                              model_entry(request, json_string_value(json_array_get(names, i))));
    return answer_json(request,
                       json_pack("{sssosb}", "object", "list", "data", entries, "has_more", false));
}

static Answered route_model(const HttpRequest *request) {
    g_autofree char *name = g_utf8_make_valid(request->path + strlen("/v1/models/"), -1);
    g_autoptr(GError) error = NULL;
    g_auto(ResolvedModel) resolved = {0};
    g_autoptr(reckon_run) run =
        catalog_find(request->server->catalog, name, "ask", &resolved, &error)
            ? resolved_model_new_run(&resolved, &error)
            : NULL;
    if (run)
        return answer_json(request, model_entry(request, name));
    return answer_rejection(request, &(Rejection){404, "model_not_found", "model", error->message});
}

static Answered route_health(const HttpRequest *request) {
    return answer_json(request, json_pack("{ss}", "status", "ok"));
}

static Answered route_metrics(const HttpRequest *request) {
    return answer_text(request, "text/plain; version=0.0.4; charset=utf-8",
                       metrics_text(request->server->metrics, &request->server->queue));
}

static const char *query(const HttpRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

// A run under way stores its graph as it grows, and its page asks again until it has ended.
// Each page has a connection of its own, so that no search waits while a large one is read.
static Answered answer_page(const HttpRequest *request, const char *id, int64_t page) {
    const char *path = catalog_default_engine(request->server->catalog)->store;
    bool as_json = g_strcmp0(query(request, "format"), "json") == 0;
    g_autoptr(reckon_options) options = reckon_options_new();
    reckon_options_set(options, "config", "none", NULL);
    reckon_options_set(options, path ? "store" : "no-store", path, NULL);
    g_autoptr(reckon_store) store = NULL;
    g_autoptr(reckon_error) error = NULL;
    const char *text = NULL;
    if (!reckon_store_open(&store, options, &error) &&
        !reckon_store_view(store, id, page, as_json, &text, &error))
        return answer_text(request, as_json ? "application/json" : "text/html; charset=utf-8",
                           g_strdup(text));
    g_auto(Rejection) rejection = {0};
    if (reckon_error_cause(error) == RECKON_CAUSE_STORE)
        reject(&rejection, 500, "internal_error", NULL, "%s", reckon_error_message(error));
    else
        reject(&rejection, 404, "not_found", NULL, "there is no such run");
    return answer_rejection(request, &rejection);
}

static Answered route_runs(const HttpRequest *request) {
    enum { LAST_PAGE = 10000000 };
    guint64 page = 1;
    if (query(request, "page"))
        g_ascii_string_to_unsigned(query(request, "page"), 10, 1, LAST_PAGE, &page, NULL);
    return answer_page(request, NULL, (int64_t)page);
}

static Answered route_run(const HttpRequest *request) {
    return answer_page(request, request->path + strlen("/runs/"), 0);
}

static Chat *read_chat(const HttpRequest *request, Rejection *rejection) {
    g_autoptr(json_t) given = body_parse(request->body->str, request->body->len, rejection);
    return given
               ? chat_read(request->server->catalog, given, request->protocol->translate, rejection)
               : NULL;
}

static bool admit(const HttpRequest *request, ChatHandler *handler) {
    handler->chat = read_chat(request, &handler->rejection);
    return handler->chat && (admission_join(&request->server->queue, &handler->turn) ||
                             reject(&handler->rejection, 429, "server_busy", NULL,
                                    "the queue is full; try again shortly"));
}

static Answered route_search(const HttpRequest *request) {
    const Protocol *protocol = request->protocol;
    ChatHandler *handler = g_new0(ChatHandler, 1);
    handler->server = request->server;
    handler->protocol = protocol;
    handler->socket =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    bool is_admitted = admit(request, handler);
    if (is_admitted && handler->chat->streams)
        return chat_handler_stream(request, handler);
    Answered answered;
    if (is_admitted && chat_handler_run(handler)) {
        struct MHD_Response *response = response_of_json(
            protocol->whole(handler->chat), protocol->embeds_arguments ? 0 : JSON_RESULT_PRECISION);
        MHD_add_response_header(
            response, "X-Reckon-Status",
            reckon_status_name(reckon_run_result(chat_first_run(handler->chat))->status));
        answered = answer_with(request, MHD_HTTP_OK, "application/json", response);
    } else {
        answered = answer_rejection(request, &handler->rejection);
    }
    chat_handler_free(handler);
    return answered;
}

static Answered route_count(const HttpRequest *request) {
    g_auto(Rejection) rejection = {0};
    g_autoptr(Chat) chat = read_chat(request, &rejection);
    json_int_t tokens = chat ? run_count_input(chat_first_run(chat)) : 0;
    return chat ? answer_json(request, json_pack("{sI}", "input_tokens", tokens))
                : answer_rejection(request, &rejection);
}

static const Protocol *const protocols[] = {&completions_protocol, &responses_protocol,
                                            &messages_protocol};

const Protocol *route_protocol(const HttpRequest *request) {
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        if (g_str_has_prefix(request->path, protocols[i]->path))
            return protocols[i];
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        if (protocols[i]->header && http_request_header(request, protocols[i]->header))
            return protocols[i];
    return &completions_protocol;
}

typedef struct {
    const char *method;
    const char *path; // NULL for a route that the client's protocol lacks
    bool is_prefix;
    Answered (*answer)(const HttpRequest *request);
} Route;

static Answered answer_no_route(const HttpRequest *request) {
    g_autoptr(GString) text = g_string_new("there is no such route; this server has /v1/models");
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        g_string_append_printf(text, "%s%s", i + 1 < G_N_ELEMENTS(protocols) ? ", " : " and ",
                               protocols[i]->path);
    return answer_rejection(request, &(Rejection){404, "not_found", NULL, text->str});
}

Answered route(const HttpRequest *request) {
    const Route routes[] = {
        {"POST", request->protocol->path, false, route_search},
        {"POST", request->protocol->count_path, false, route_count},
        {"GET", "/v1/models", false, route_models},
        {"GET", "/v1/models/", true, route_model},
        {"GET", "/health", false, route_health},
        {"GET", "/metrics", false, route_metrics},
        {"GET", "/", false, route_runs},
        {"GET", "/runs/", true, route_run},
    };
    const char *method = request->method;
    if (http_request_is_preflight(request))
        return answer_preflight(request);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (routes[i].is_prefix ? !g_str_has_prefix(request->path, routes[i].path)
                                : g_strcmp0(request->path, routes[i].path) != 0)
            continue;
        if (strcmp(strcmp(method, "HEAD") ? method : "GET", routes[i].method) == 0)
            return routes[i].answer(request);
        g_auto(Rejection) rejection = {0};
        reject(&rejection, 405, "method_not_allowed", NULL, "%s takes %s", routes[i].path,
               routes[i].method);
        return answer_rejection(request, &rejection);
    }
    return answer_no_route(request);
}
