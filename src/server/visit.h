// One HTTP request inside the server, and the ways to answer it.
#pragma once

#include "server/chat_request.h"
#include "server/meters.h"
#include "server/server.h"

#include <microhttpd.h>

struct Server {
    const Menu *menu;
    ServerOptions options;
    char *url;
    gint64 started;
    struct MHD_Daemon *daemon;
    Gate gate;
    Meters *meters;

    Monitor monitor;     // guards the rest, and the log
    GHashTable *awaited; // socket to the second since which it has owed a request
    guint visits;
    gsize held; // bytes of their bodies
    bool is_closing;
};

typedef struct {
    Server *server;
    struct MHD_Connection *connection;
    const char *path;
    GString *body;
} Visit;

typedef enum MHD_Result Answered;

const char *visit_header(const Visit *visit, const char *name);
void server_log(Server *server, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Each takes what it is given to send.
Answered answer_with(const Visit *visit, guint status, const char *type,
                     struct MHD_Response *response);
Answered answer_text(const Visit *visit, const char *type, char *text);
Answered answer_json(const Visit *visit, json_t *json);
struct MHD_Response *response_of_json(json_t *json);

Answered answer_rejection(const Visit *visit, const Rejection *rejection);

// Whether the visitor may be served: see access.c.
bool access_check(const Visit *visit, Rejection *rejection);

Answered route_chat(const Visit *visit);
Answered route_runs(const Visit *visit);
Answered route_run(const Visit *visit);
