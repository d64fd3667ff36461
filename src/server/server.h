// The endpoint for OpenAI's and Anthropic's clients, and the run viewer. Each connection has a
// thread.
#pragma once

#include "frontend/catalog.h"

typedef struct {
    const char *host;
    guint port;      // 0 picks
    const char *key; // NULL for none
    guint parallel, queue;
    guint client_timeout;          // seconds
    void (*log)(const char *text); // from any thread, one at a time
    const GPtrArray *origins;      // whose pages may use the API; may be NULL
} ServerOptions;

typedef struct Server Server;

// Fails for an address that is unknown, or is open to others while there is no key.
bool server_check_address(const ServerOptions *options, GError **error);

// Borrows the catalog and the options' texts.
Server *server_start(const Catalog *catalog, const ServerOptions *options, GError **error);
const char *server_url(const Server *server);

// Drops clients that trickle their headers, which no time-out notices. Call it every second or so.
void server_drop_slow_clients(Server *server);

// Takes no new request, waits for those under way, and frees it.
void server_finish(Server *server);
