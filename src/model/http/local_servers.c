#include "model/http/local_servers.h"

#include "model/http/server_query.h"

static bool keep_waiting(void *payload, const char *what, gint64 done, gint64 total) {
    return true;
}

// Ollama gives sizes only on a route of its own, and llama-server gives them under `meta`.
static void list_server(const char *provider, ModelLister *add, void *payload) {
    enum { TIMEOUT_SECONDS = 2 };
    bool is_ollama = g_str_equal(provider, "ollama");
    g_autofree char *any_model = g_strconcat(provider, "/any", NULL);
    g_autoptr(Endpoint) endpoint = endpoint_new(any_model, NULL, NULL, NULL);
    ServerQuery query = {endpoint, &(BackendOptions){.timeout = TIMEOUT_SECONDS},
                         &(Observer){keep_waiting}};
    g_auto(ServerAnswer) answer = {0};
    g_autoptr(GError) error = NULL;
    if (!endpoint ||
        !server_query_ask(&query, is_ollama ? "../api/tags" : "models", NULL, &answer, &error))
        return;
    const json_t *models = json_object_get(answer.document, is_ollama ? "models" : "data");
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        const char *id = json_text_at(model, is_ollama ? "name" : "id");
        g_autofree char *name = g_strconcat(provider, "/", id, NULL);
        gint64 bytes = json_count_at(is_ollama ? model : json_object_get(model, "meta"), "size");
        if (id)
            add(payload, &(ListedModel){name, bytes, provider, endpoint->shown_url});
    }
}

void local_servers_list(ModelLister *add, void *payload) {
    for (size_t i = 0; service_by_index(i); i++)
        if (service_by_index(i)->is_local)
            list_server(service_by_index(i)->name, add, payload);
}
