// A client's search: it waits its turn, runs, and is cancelled if the client hangs up.
#pragma once

#include "server/visit.h"

typedef struct {
    Server *server;
    int socket;
    Chat *chat;
    Turn turn;
    Rejection rejection;     // why it failed, once it is over
    reckon_watcher *watcher; // optional
    void *payload;
} Errand;

// It must have joined the gate. Returns whether it has an outcome to send.
bool errand_run(Errand *errand);
void errand_free(Errand *errand);

// Answers with server-sent events, unless the search fails before there is anything to send.
// Takes the errand.
Answered errand_stream(const Visit *visit, Errand *errand);
