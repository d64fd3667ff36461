// The one client of an MCP server, and its calls that are under way.
#pragma once

#include "base/workers.h"
#include "frontend/admission_queue.h"
#include "mcp/mcp.h"

#define LATEST_VERSION "2026-07-28"

enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_UNSUPPORTED_VERSION = -32022,
};

typedef struct {
    const Catalog *catalog;
    McpOptions options;
    json_t *tools;
    AdmissionQueue queue;
    bool takes_batches; // as the version of its handshake does

    Monitor writing; // guards the output, the log and each Batch
    Monitor monitor; // guards the rest
    GPtrArray *calls;
} Session;

// Requests that came in one list. Their replies go out in one list too, once all are there.
typedef struct {
    GString *replies;
    guint holders; // the reader, and each call that is under way
} Batch;

// The caller holds it.
Batch *batch_new(void);
// These two take NULL. The last release sends the replies, if there are any, and frees the batch.
void batch_hold(Session *session, Batch *batch);
void batch_release(Session *session, Batch *batch);

// Each takes its last argument. `batch` is NULL for a message that goes out alone.
void session_send(Session *session, Batch *batch, json_t *message);
void session_reply(Session *session, Batch *batch, const json_t *request, json_t *result);
void session_refuse(Session *session, Batch *batch, json_t *id, int code, const char *why,
                    json_t *data);

// The version that a request names for itself; NULL after a handshake.
const char *request_version(const json_t *request);
// Whether the request is of the latest version, whose results have more members.
bool request_is_latest(const json_t *request);
json_t *server_identity(void);

// Calls of tools. Each searches on a thread of its own, and reports its progress.
void tool_call_start(Session *session, Workers *workers, Batch *batch, json_t *request);
// The call with that id gets no reply.
void tool_call_cancel(Session *session, const json_t *id);
// Waits for all calls until the deadline, and then has the rest reply with their best so far.
void tool_calls_end(Session *session, gint64 deadline);
