// Which of a model's servers gets a request. Requests about one text stay on one server, for the
// sake of its prefix cache, unless that is busy or down.
#pragma once

#include "model/http/service.h"

#include <curl/curl.h>

enum { REPLICA_HOMES = 4096 };

typedef struct {
    const Endpoint *endpoint;
    struct curl_slist *headers;
    guint in_flight;
    guint64 last_picked;
    guint failures; // in a row
    gint64 down_until;
} Replica;

typedef struct {
    Replica *all;
    guint count;
    guint share; // of the requests in flight, for each
    guint64 picks;
    struct {
        guint affinity;
        Replica *replica;
    } homes[REPLICA_HOMES];
} Replicas;

// Times are on the clock of g_get_monotonic_time.
Replica *replicas_pick(Replicas *replicas, guint affinity, gint64 now);

// Passes it over for a while. Returns whether another is up.
bool replicas_fail(Replicas *replicas, Replica *failed, gint64 now);
