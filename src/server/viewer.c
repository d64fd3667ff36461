// The routes that show stored runs. A run under way stores its graph as it grows, and its page
// asks again until it has ended.
#include "server/http_request.h"

#include <string.h>

#define HTML "text/html; charset=utf-8"

enum { LAST_PAGE = 10000000 };

static const char *query(const HttpRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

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
        return answer_text(request, as_json ? "application/json" : HTML, g_strdup(text));
    g_auto(Rejection) rejection = {0};
    if (reckon_error_cause(error) == RECKON_CAUSE_STORE)
        reject(&rejection, 500, "internal_error", NULL, "%s", reckon_error_message(error));
    else
        reject(&rejection, 404, "not_found", NULL, "there is no such run");
    return answer_rejection(request, &rejection);
}

Answered route_runs(const HttpRequest *request) {
    guint64 page = 1;
    if (query(request, "page"))
        g_ascii_string_to_unsigned(query(request, "page"), 10, 1, LAST_PAGE, &page, NULL);
    return answer_page(request, NULL, (int64_t)page);
}

Answered route_run(const HttpRequest *request) {
    return answer_page(request, request->path + strlen("/runs/"), 0);
}
