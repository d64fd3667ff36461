#include "server/chat_handler.h"

#include "server/chat_reply.h"

#include <poll.h>

enum { LOOK_USEC = 100000 };

static bool has_hung_up(int socket) {
    return poll(&(struct pollfd){socket, POLLRDHUP}, 1, 0) > 0;
}

static void on_event(const reckon_event *event, void *payload) {
    ChatHandler *handler = payload;
    if (has_hung_up(handler->socket))
        reckon_run_cancel(handler->chat->run);
    if (event->kind == RECKON_EVENT_NOTICE)
        server_log(handler->server, "run %s: %s", handler->chat->run->id, event->text);
    if (handler->watcher)
        handler->watcher(event, handler->payload);
}

static bool wait_for_turn(ChatHandler *handler) {
    while (!admission_wait(&handler->server->queue, &handler->turn,
                           g_get_monotonic_time() + LOOK_USEC))
        if (has_hung_up(handler->socket) || handler->chat->run->cancelled)
            return false;
    return true;
}

bool chat_handler_run(ChatHandler *handler) {
    reckon_run *run = handler->chat->run;
    g_autoptr(GError) error = NULL;
    reckon_run_set_watcher(run, on_event, handler);
    if (wait_for_turn(handler))
        solver_solve(run, &error);
    admission_leave(&handler->server->queue, &handler->turn);
    metrics_count_run(handler->server->metrics, run);
    bool failed = chat_failed(handler->chat, error, &handler->rejection);
    if (handler->rejection.status >= 500)
        server_log(handler->server, "run %s: %s", run->id, handler->rejection.message);
    return !failed;
}

void chat_handler_free(ChatHandler *handler) {
    chat_free(handler->chat);
    rejection_clear(&handler->rejection);
    g_free(handler);
}

static bool admit(const HttpRequest *request, ChatHandler *handler) {
    handler->chat = chat_read(request->server->catalog, request->body->str, request->body->len,
                              &handler->rejection);
    return handler->chat && (admission_join(&request->server->queue, &handler->turn) ||
                             reject(&handler->rejection, 429, "server_busy", NULL,
                                    "the queue is full; try again shortly"));
}

Answered route_chat(const HttpRequest *request) {
    ChatHandler *handler = g_new0(ChatHandler, 1);
    handler->server = request->server;
    handler->socket =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    bool is_admitted = admit(request, handler);
    if (is_admitted && handler->chat->streams)
        return chat_handler_stream(request, handler);
    Answered answered;
    if (is_admitted && chat_handler_run(handler)) {
        struct MHD_Response *response = response_of_json(chat_completion(handler->chat));
        MHD_add_response_header(response, "X-Reckon-Status",
                                json_text_at(handler->chat->run->result->document, "status"));
        answered = answer_with(request, MHD_HTTP_OK, "application/json", response);
    } else {
        answered = answer_rejection(request, &handler->rejection);
    }
    chat_handler_free(handler);
    return answered;
}
