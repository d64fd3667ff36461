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
        server_log(handler->server, "run %s: %s", reckon_run_id(handler->chat->run), event->text);
    if (handler->watcher)
        handler->watcher(event, handler->payload);
}

static bool wait_for_turn(ChatHandler *handler) {
    while (!admission_wait(&handler->server->queue, &handler->turn,
                           g_get_monotonic_time() + LOOK_USEC))
        if (has_hung_up(handler->socket) || handler->is_abandoned)
            return false;
    return true;
}

bool chat_handler_run(ChatHandler *handler) {
    reckon_run *run = handler->chat->run;
    g_autoptr(reckon_error) error = NULL;
    reckon_run_set_watcher(run, on_event, handler);
    if (wait_for_turn(handler))
        reckon_run_solve(run, &error);
    admission_leave(&handler->server->queue, &handler->turn);
    metrics_count_run(handler->server->metrics, run);
    bool failed = chat_failed(handler->chat, error, &handler->rejection);
    if (handler->rejection.status >= 500)
        server_log(handler->server, "run %s: %s", reckon_run_id(run), handler->rejection.message);
    return !failed;
}

void chat_handler_free(ChatHandler *handler) {
    chat_free(handler->chat);
    rejection_clear(&handler->rejection);
    g_free(handler);
}
