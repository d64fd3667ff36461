// A client's search: it waits its turn, runs, and is cancelled if the client hangs up.
#pragma once

#include "server/http_request.h"

typedef struct {
    Server *server;
    int socket;
    Chat *chat;
    Turn turn;
    Rejection rejection;     // why it failed, once it is over
    reckon_watcher *watcher; // optional
    void *payload;
} ChatHandler;

// It must have joined the gate. Returns whether it has an outcome to send.
bool chat_handler_run(ChatHandler *handler);
void chat_handler_free(ChatHandler *handler);

// Answers with server-sent events, unless the search fails before there is anything to send.
// Takes the errand.
Answered chat_handler_stream(const HttpRequest *request, ChatHandler *handler);
