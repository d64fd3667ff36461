// One HTTP request inside the server, and the ways to answer it.
#pragma once

#include "server/metrics.h"
#include "server/protocol.h"
#include "server/server.h"

#include <microhttpd.h>

struct Server {
    const Catalog *catalog;
    ServerOptions options;
    char *url;
    gint64 started;
    struct MHD_Daemon *daemon;
    AdmissionQueue queue;
    Metrics *metrics;

    Monitor monitor;     // guards the rest, and the log
    GHashTable *awaited; // socket to the second since which it has owed a request
    guint requests;
    gsize held; // bytes of their bodies
    bool is_closing;
};

typedef struct {
    Server *server;
    struct MHD_Connection *connection;
    const char *path;
    GString *body;
    const char *method;
    const Protocol *protocol; // that its client speaks
} HttpRequest;

typedef enum MHD_Result Answered;

const char *http_request_header(const HttpRequest *request, const char *name);
// The visitor's origin, if its pages may use this route; else NULL.
const char *http_request_allowed_origin(const HttpRequest *request);
// Whether a browser is asking what such a page may send.
bool http_request_is_preflight(const HttpRequest *request);
void server_log(Server *server, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Each takes what it is given to send.
Answered answer_with(const HttpRequest *request, guint status, const char *type,
                     struct MHD_Response *response);
Answered answer_text(const HttpRequest *request, const char *type, char *text);
Answered answer_json(const HttpRequest *request, json_t *json);
// `precision` is Jansson's flag; with 0, each number has the digits that it needs.
struct MHD_Response *response_of_json(json_t *json, size_t precision);

Answered answer_preflight(const HttpRequest *request);
Answered answer_rejection(const HttpRequest *request, const Rejection *rejection);

// Whether the visitor may be served: see access.c.
bool access_check(const HttpRequest *request, Rejection *rejection);

// By its path, or else its headers. It is that of chat completions where they tell nothing.
const Protocol *route_protocol(const HttpRequest *request);
// Answers a request that has been read whole and may be served.
Answered route(const HttpRequest *request);
