#include "server/errand.h"

#include "server/chat_reply.h"

#include <poll.h>

enum { LOOK_USEC = 100000 };

static bool has_hung_up(int socket) {
    return poll(&(struct pollfd){socket, POLLRDHUP}, 1, 0) > 0;
}

static void on_event(const reckon_event *event, void *payload) {
    Errand *errand = payload;
    if (has_hung_up(errand->socket))
        reckon_run_cancel(errand->chat->run);
    if (event->kind == RECKON_EVENT_NOTICE)
        server_log(errand->server, "run %s: %s", errand->chat->run->id, event->text);
    if (errand->watcher)
        errand->watcher(event, errand->payload);
}

static bool wait_for_turn(Errand *errand) {
    while (!gate_wait(&errand->server->gate, &errand->turn, g_get_monotonic_time() + LOOK_USEC))
        if (has_hung_up(errand->socket) || errand->chat->run->cancelled)
            return false;
    return true;
}

bool errand_run(Errand *errand) {
    reckon_run *run = errand->chat->run;
    g_autoptr(GError) error = NULL;
    reckon_run_set_watcher(run, on_event, errand);
    if (wait_for_turn(errand))
        solver_solve(run, &error);
    gate_leave(&errand->server->gate, &errand->turn);
    meters_count_run(errand->server->meters, run);
    bool failed = chat_failed(errand->chat, error, &errand->rejection);
    if (errand->rejection.status >= 500)
        server_log(errand->server, "run %s: %s", run->id, errand->rejection.message);
    return !failed;
}

void errand_free(Errand *errand) {
    chat_free(errand->chat);
    rejection_clear(&errand->rejection);
    g_free(errand);
}

static bool admit(const Visit *visit, Errand *errand) {
    errand->chat =
        chat_read(visit->server->menu, visit->body->str, visit->body->len, &errand->rejection);
    return errand->chat && (gate_join(&visit->server->gate, &errand->turn) ||
                            reject(&errand->rejection, 429, "server_busy", NULL,
                                   "the queue is full; try again shortly"));
}

Answered route_chat(const Visit *visit) {
    Errand *errand = g_new0(Errand, 1);
    errand->server = visit->server;
    errand->socket =
        MHD_get_connection_info(visit->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    bool is_admitted = admit(visit, errand);
    if (is_admitted && errand->chat->streams)
        return errand_stream(visit, errand);
    Answered answered;
    if (is_admitted && errand_run(errand)) {
        struct MHD_Response *response = response_of_json(chat_completion(errand->chat));
        MHD_add_response_header(response, "X-Reckon-Status",
                                json_text_at(errand->chat->run->result->document, "status"));
        answered = answer_with(visit, MHD_HTTP_OK, "application/json", response);
    } else {
        answered = answer_rejection(visit, &errand->rejection);
    }
    errand_free(errand);
    return answered;
}
