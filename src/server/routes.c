#include "server/routes.h"

#include <string.h>

static json_t *model_entry(const Server *server, const char *name) {
    return json_pack("{so ss sI ss}", "id", json_text_or_null(name), "object", "model", "created",
                     (json_int_t)server->started, "owned_by", "reckon");
}

static Answered route_models(const Visit *visit) {
    g_autoptr(json_t) names = menu_names(visit->server->menu);
    json_t *entries = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_append_new(
            entries, model_entry(visit->server, json_string_value(json_array_get(names, i))));
    return answer_json(visit, json_pack("{ssso}", "object", "list", "data", entries));
}

static Answered route_model(const Visit *visit) {
    g_autofree char *name = g_utf8_make_valid(visit->path + strlen("/v1/models/"), -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = menu_new_run(visit->server->menu, name, &(bool){false}, &error);
    if (run)
        return answer_json(visit, model_entry(visit->server, name));
    return answer_rejection(visit, &(Rejection){404, "model_not_found", "model", error->message});
}

static Answered route_health(const Visit *visit) {
    return answer_json(visit, json_pack("{ss}", "status", "ok"));
}

static Answered route_metrics(const Visit *visit) {
    return answer_text(visit, "text/plain; version=0.0.4; charset=utf-8",
                       meters_text(visit->server->meters, &visit->server->gate));
}

static const struct {
    const char *method, *path;
    bool is_prefix;
    Answered (*answer)(const Visit *visit);
} routes[] = {
    {"POST", "/v1/chat/completions", false, route_chat},
    {"GET", "/v1/models", false, route_models},
    {"GET", "/v1/models/", true, route_model},
    {"GET", "/health", false, route_health},
    {"GET", "/metrics", false, route_metrics},
    {"GET", "/", false, route_runs},
    {"GET", "/runs/", true, route_run},
};

Answered route(const Visit *visit, const char *method) {
    g_auto(Rejection) rejection = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(routes) && !rejection.status; i++) {
        if (routes[i].is_prefix ? !g_str_has_prefix(visit->path, routes[i].path)
                                : strcmp(visit->path, routes[i].path) != 0)
            continue;
        if (strcmp(strcmp(method, "HEAD") ? method : "GET", routes[i].method) == 0)
            return routes[i].answer(visit);
        reject(&rejection, 405, "method_not_allowed", NULL, "%s takes %s", routes[i].path,
               routes[i].method);
    }
    if (!rejection.status)
        reject(&rejection, 404, "not_found", NULL,
               "there is no such route; this server has /v1/chat/completions and /v1/models");
    return answer_rejection(visit, &rejection);
}
