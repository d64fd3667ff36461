#include "mcp/session.h"

#include "frontend/client_request.h"

#include <errno.h>
#include <unistd.h>

// The caller holds `writing`.
static void write_line(Session *session, GString *line) {
    g_string_append_c(line, '\n');
    for (gsize sent = 0; sent < line->len;) {
        ssize_t count = write(session->options.output, line->str + sent, line->len - sent);
        if (count < 0 && errno != EINTR)
            return; // the client has gone, and its input will end too
        sent += (gsize)MAX(count, 0);
    }
}

Batch *batch_new(void) {
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){g_string_new(NULL), 1};
    return batch;
}

void batch_hold(Session *session, Batch *batch) {
    HOLDING(&session->writing);
    if (batch)
        batch->holders++;
}

void batch_release(Session *session, Batch *batch) {
    HOLDING(&session->writing);
    if (!batch || --batch->holders)
        return;
    if (batch->replies->len)
        write_line(session, g_string_append_c(batch->replies, ']'));
    g_string_free(batch->replies, TRUE);
    g_free(batch);
}

void session_send(Session *session, Batch *batch, json_t *message) {
    g_autoptr(json_t) whole = json_pack("{ss}", "jsonrpc", "2.0");
    json_object_update_new(whole, message);
    g_autoptr(GString) line = g_string_new(NULL);
    json_append_to(line, whole, JSON_RESULT_PRECISION);
    HOLDING(&session->writing);
    if (batch)
        g_string_append(g_string_append_c(batch->replies, batch->replies->len ? ',' : '['),
                        line->str);
    else
        write_line(session, line);
}

const char *request_version(const json_t *request) {
    return json_text_at(member(member(request, "params"), "_meta"),
                        "io.modelcontextprotocol/protocolVersion");
}

bool request_is_latest(const json_t *request) {
    return g_strcmp0(request_version(request), LATEST_VERSION) == 0 ||
           g_strcmp0(json_text_at(request, "method"), "server/discover") == 0;
}

json_t *server_identity(void) {
    return json_pack("{ssss}", "name", "reckon", "version", reckon_version());
}

// A client of an earlier version may refuse a result with members that it does not know.
void session_reply(Session *session, Batch *batch, const json_t *request, json_t *result) {
    if (request_is_latest(request))
        json_object_update_new(result,
                               json_pack("{ss s{so}}", "resultType", "complete", "_meta",
                                         "io.modelcontextprotocol/serverInfo", server_identity()));
    session_send(session, batch,
                 json_pack("{sOso}", "id", member(request, "id"), "result", result));
}

void session_refuse(Session *session, Batch *batch, json_t *id, int code, const char *why,
                    json_t *data) {
    session_send(session, batch,
                 json_pack("{sO? s{si so so*}}", "id", id, "error", "code", code, "message",
                           json_text_or_null(why), "data", data));
}
