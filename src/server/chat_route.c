// POST /v1/chat/completions
#include "server/chat_handler.h"
#include "server/chat_reply.h"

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
                                reckon_status_name(reckon_run_result(handler->chat->run)->status));
        answered = answer_with(request, MHD_HTTP_OK, "application/json", response);
    } else {
        answered = answer_rejection(request, &handler->rejection);
    }
    chat_handler_free(handler);
    return answered;
}
