// Reads the client's messages and answers all but the calls of tools. A client of 2025 opens with
// `initialize`; a later one names its version in each request, and may ask `server/discover` first.
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"
#include "mcp/session.h"
#include "mcp/tools.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define LATEST_WITH_HANDSHAKE "2025-11-25"
#define WITH_BATCHES "2025-03-26"
#define EARLIER "2025-06-18 " WITH_BATCHES " 2024-11-05"

enum { LOOK_MS = 200, LAST_CALLS_USEC = 2000000, BLOCK_BYTES = 65536, MOST_BATCHED = 1000 };

static json_t *versions(void) {
    return json_pack("[ss]", LATEST_VERSION, LATEST_WITH_HANDSHAKE);
}

static json_t *capabilities(void) {
    return json_pack("{s{}}", "tools");
}

static json_t *cacheable(const json_t *request, json_t *result) {
    if (request_is_latest(request))
        json_object_update_new(result, json_pack("{siss}", "ttlMs", 0, "cacheScope", "private"));
    return result;
}

static json_t *shake_hands(Session *session, const char *wanted) {
    session->takes_batches = g_strcmp0(wanted, WITH_BATCHES) == 0;
    return json_pack("{ss so so}", "protocolVersion",
                     wanted && text_has_word(EARLIER, wanted) ? wanted : LATEST_WITH_HANDSHAKE,
                     "capabilities", capabilities(), "serverInfo", server_identity());
}

// NULL for a method that is unknown.
static json_t *result_of(Session *session, const char *method, const json_t *request) {
    if (g_str_equal(method, "initialize"))
        return shake_hands(session, json_text_at(member(request, "params"), "protocolVersion"));
    if (g_str_equal(method, "server/discover"))
        return cacheable(request, json_pack("{so so}", "supportedVersions", versions(),
                                            "capabilities", capabilities()));
    if (g_str_equal(method, "tools/list"))
        return cacheable(request, json_pack("{sO}", "tools", session->tools));
    return g_str_equal(method, "ping") ? json_object() : NULL;
}

static void answer(Session *session, Workers *workers, Batch *batch, json_t *request) {
    const char *method = json_text_at(request, "method");
    const char *version = request_version(request);
    json_t *id = member(request, "id");
    json_t *result = NULL;
    if (!method && !json_object_get(request, "result") && !json_object_get(request, "error"))
        session_refuse(session, batch, id, RPC_INVALID_REQUEST, "a request needs a 'method'", NULL);
    if (!method)
        return;
    if (g_str_equal(method, "notifications/cancelled"))
        tool_call_cancel(session, member(member(request, "params"), "requestId"));
    if (!id)
        return;
    if (version && !text_has_word(LATEST_VERSION " " LATEST_WITH_HANDSHAKE, version))
        session_refuse(session, batch, id, RPC_UNSUPPORTED_VERSION, "that version is not supported",
                       json_pack("{ssso}", "requested", version, "supported", versions()));
    else if (batch && g_str_equal(method, "initialize"))
        session_refuse(session, batch, id, RPC_INVALID_REQUEST,
                       "'initialize' cannot be part of a batch", NULL);
    else if (g_str_equal(method, "tools/call"))
        tool_call_start(session, workers, batch, request);
    else if ((result = result_of(session, method, request)))
        session_reply(session, batch, request, result);
    else
        session_refuse(session, batch, id, RPC_NO_SUCH_METHOD, "there is no such method", NULL);
}

static void answer_batch(Session *session, Workers *workers, const json_t *requests) {
    size_t count = json_array_size(requests);
    if (!session->takes_batches || !count || count > MOST_BATCHED) {
        g_autofree char *why = g_strdup_printf(
            "a batch needs the version " WITH_BATCHES ", and 1 to %d messages", MOST_BATCHED);
        session_refuse(session, NULL, NULL, RPC_INVALID_REQUEST, why, NULL);
        return;
    }
    Batch *batch = batch_new();
    for (size_t i = 0; i < count; i++)
        answer(session, workers, batch, json_array_get(requests, i));
    batch_release(session, batch);
}

// An error about a message that was not read has no id, and its sender would wait for ever. So
// broken characters and numbers of any size are read too.
static json_t *parse(const GString *line, Rejection *rejection) {
    if (line->len > LIMIT_REQUEST_BYTES) {
        reject(rejection, 413, NULL, NULL, "the message is larger than the limit of %d MiB",
               LIMIT_REQUEST_BYTES >> 20);
        return NULL;
    }
    json_t *message = NULL;
    if (!json_has_more_values(line->str, line->len, LIMIT_REQUEST_VALUES)) {
        g_autofree char *valid = g_utf8_make_valid(line->str, (gssize)line->len);
        g_autofree char *marked = json_mark_numbers(valid, false);
        message = json_load_lossy(marked, strlen(marked), JSON_DECODE_ANY);
    }
    return message ? message : body_parse(line->str, line->len, rejection); // which says why not
}

static void read_message(Session *session, Workers *workers, const GString *line) {
    g_auto(Rejection) rejection = {0};
    if (text_is_blank(line->str))
        return;
    g_autoptr(json_t) message = parse(line, &rejection);
    if (json_is_array(message))
        answer_batch(session, workers, message);
    else if (message)
        answer(session, workers, NULL, message);
    else
        session_refuse(session, NULL, NULL, RPC_PARSE_ERROR, rejection.message, NULL);
}

// Of a line past the limit, only enough is kept to tell that it is.
static void read_all(Session *session, Workers *workers) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    while (!*session->options.interrupted) {
        if (poll(&(struct pollfd){session->options.input, POLLIN}, 1, LOOK_MS) <= 0)
            continue;
        ssize_t count = read(session->options.input, block, BLOCK_BYTES);
        if (count == 0 || (count < 0 && errno != EINTR))
            break;
        for (const char *at = block; at < block + count;) {
            const char *end = memchr(at, '\n', (size_t)(block + count - at));
            if (line->len <= LIMIT_REQUEST_BYTES)
                g_string_append_len(line, at, (end ? end : block + count) - at);
            if (!end)
                break;
            read_message(session, workers, line);
            g_string_truncate(line, 0);
            at = end + 1;
        }
    }
    if (!*session->options.interrupted)
        read_message(session, workers, line);
}

bool mcp_serve(const Catalog *catalog, const McpOptions *options, GError **error) {
    g_autoptr(json_t) tools = tools_list(catalog, error);
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    if (!tools)
        return false;
    Session session = {
        catalog, *options, tools, {options->parallel, options->queue}, .calls = calls};
    Monitor *monitors[] = {&session.queue.monitor, &session.writing, &session.monitor};
    for (size_t i = 0; i < G_N_ELEMENTS(monitors); i++)
        monitor_init(monitors[i]);
    Workers *workers = workers_new(options->parallel + options->queue);
    read_all(&session, workers);
    tool_calls_end(&session, *options->interrupted ? 0 : g_get_monotonic_time() + LAST_CALLS_USEC);
    workers_free(workers);
    for (size_t i = 0; i < G_N_ELEMENTS(monitors); i++)
        monitor_clear(monitors[i]);
    return true;
}
