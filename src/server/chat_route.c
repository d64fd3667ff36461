// The routes that search.
#include "server/chat_handler.h"

static bool admit(const HttpRequest *request, ChatHandler *handler) {
    g_autoptr(json_t) given =
        body_parse(request->body->str, request->body->len, &handler->rejection);
    g_autoptr(json_t) body =
        given ? handler->protocol->translate(given, &handler->rejection) : NULL;
    handler->chat =
        body ? chat_read(request->server->catalog, body, given, &handler->rejection) : NULL;
    return handler->chat && (admission_join(&request->server->queue, &handler->turn) ||
                             reject(&handler->rejection, 429, "server_busy", NULL,
                                    "the queue is full; try again shortly"));
}

static Answered answer_in(const Protocol *protocol, const HttpRequest *request) {
    ChatHandler *handler = g_new0(ChatHandler, 1);
    handler->server = request->server;
    handler->protocol = protocol;
    handler->socket =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    bool is_admitted = admit(request, handler);
    if (is_admitted && handler->chat->streams)
        return chat_handler_stream(request, handler);
    Answered answered;
    if (is_admitted && chat_handler_run(handler)) {
        struct MHD_Response *response = response_of_json(protocol->whole(handler->chat));
        MHD_add_response_header(
            response, "X-Reckon-Status",
            reckon_status_name(reckon_run_result(chat_first_run(handler->chat))->status));
        answered = answer_with(request, MHD_HTTP_OK, "application/json", response);
    } else {
        answered = answer_rejection(request, &handler->rejection);
    }
    chat_handler_free(handler);
    return answered;
}

Answered route_chat(const HttpRequest *request) {
    return answer_in(&completions_protocol, request);
}

Answered route_responses(const HttpRequest *request) {
    return answer_in(&responses_protocol, request);
}
