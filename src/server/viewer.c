// The routes that show stored runs. A run under way stores its graph as it grows, and its page
// asks again until it has ended.
#include "base/error.h"
#include "render/page.h"
#include "server/http_request.h"

#include <string.h>

#define HTML "text/html; charset=utf-8"

enum { RUNS_A_PAGE = 100, LAST_PAGE = 10000000 };

static const char *query(const HttpRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static Answered answer_page(const HttpRequest *request, const char *name, json_t *data,
                            const GError *error) {
    g_auto(Rejection) rejection = {0};
    if (error && error_is(error, ERROR_STORE))
        reject(&rejection, 500, "internal_error", NULL, "%s", error->message);
    else if (!data)
        reject(&rejection, 404, "not_found", NULL, "there is no such run");
    else if (g_strcmp0(query(request, "format"), "json") == 0)
        return answer_json(request, json_incref(data));
    else
        return answer_text(request, HTML, page_render(name, data));
    return answer_rejection(request, &rejection);
}

Answered route_runs(const HttpRequest *request) {
    Store *store = catalog_store(request->server->catalog);
    guint64 page = 1;
    if (query(request, "page"))
        g_ascii_string_to_unsigned(query(request, "page"), 10, 1, LAST_PAGE, &page, NULL);
    g_autoptr(GError) error = NULL;
    json_t *runs =
        store ? store_list_runs(store, (guint)(page - 1) * RUNS_A_PAGE, RUNS_A_PAGE + 1, &error)
              : json_array();
    bool has_more = json_array_remove(runs, RUNS_A_PAGE) == 0;
    g_autoptr(json_t) data = json_pack("{sosisbsb}", "runs", runs, "page", (int)page, "has_more",
                                       has_more, "has_store", store != NULL);
    return answer_page(request, "runs", data, error);
}

Answered route_run(const HttpRequest *request) {
    Store *store = catalog_store(request->server->catalog);
    g_autoptr(GError) error = NULL;
    g_autofree char *id =
        store ? store_find_run(store, request->path + strlen("/runs/"), &error) : NULL;
    g_autoptr(json_t) run = id ? store_get_run(store, id, &error) : NULL;
    return answer_page(request, "run", run, error);
}
