#include "server/http_exchange.h"

#include "base/json_exact.h"

#include <string.h>

const char *http_request_header(const HttpRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *http_request_allowed_origin(const HttpRequest *request) {
    const GPtrArray *allowed = request->server->options.origins;
    const char *origin = http_request_header(request, "Origin");
    for (guint i = 0; allowed && origin && i < allowed->len; i++)
        if (g_ascii_strcasecmp(allowed->pdata[i], origin) == 0)
            return g_str_has_prefix(request->path, "/v1/") ? origin : NULL;
    return NULL;
}

bool http_request_is_preflight(const HttpRequest *request) {
    return g_str_equal(request->method, "OPTIONS") && http_request_allowed_origin(request);
}

void server_log(Server *server, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    HOLDING(&server->monitor);
    server->options.log(text);
}

Answered answer_with(const HttpRequest *request, guint status, const char *type,
                     struct MHD_Response *response) {
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Frame-Options", "DENY");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    const char *origin = http_request_allowed_origin(request);
    if (origin) {
        MHD_add_response_header(response, "Access-Control-Allow-Origin", origin);
        MHD_add_response_header(response, "Access-Control-Expose-Headers", "*");
        MHD_add_response_header(response, "Vary", "Origin");
    }
    metrics_count_reply(request->server->metrics, status);
    Answered answered = MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
    return answered;
}

static struct MHD_Response *response_of_text(char *text) {
    return MHD_create_response_from_buffer_with_free_callback(strlen(text), text, g_free);
}

struct MHD_Response *response_of_json(json_t *json, size_t precision) {
    char *text = json_to_exact_text(json, precision);
    json_decref(json);
    return response_of_text(text);
}

Answered answer_text(const HttpRequest *request, const char *type, char *text) {
    return answer_with(request, MHD_HTTP_OK, type, response_of_text(text));
}

Answered answer_json(const HttpRequest *request, json_t *json) {
    return answer_with(request, MHD_HTTP_OK, "application/json",
                       response_of_json(json, JSON_RESULT_PRECISION));
}

Answered answer_preflight(const HttpRequest *request) {
    struct MHD_Response *response = response_of_text(g_strdup(""));
    const char *headers = http_request_header(request, "Access-Control-Request-Headers");
    MHD_add_response_header(response, "Access-Control-Allow-Methods", "GET, POST");
    MHD_add_response_header(response, "Access-Control-Allow-Headers",
                            headers ? headers : "Authorization, Content-Type");
    return answer_with(request, MHD_HTTP_NO_CONTENT, "text/plain", response);
}

Answered answer_rejection(const HttpRequest *request, const Rejection *rejection) {
    struct MHD_Response *response = response_of_json(request->protocol->error(rejection), 0);
    g_autofree char *seconds = g_strdup_printf("%u", MAX(rejection->retry_after, 1));
    // The SDKs would otherwise run a failed search twice more.
    if (rejection->retry_after || rejection->status == MHD_HTTP_SERVICE_UNAVAILABLE ||
        strcmp(rejection->code, "server_busy") == 0)
        MHD_add_response_header(response, "Retry-After", seconds);
    else
        MHD_add_response_header(response, "x-should-retry", "false");
    if (rejection->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate",
                                g_str_has_prefix(request->path, "/v1/")
                                    ? "Bearer"
                                    : "Basic realm=\"Reckon: the key is the password\"");
    return answer_with(request, rejection->status, "application/json", response);
}
