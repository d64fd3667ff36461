// Runs each call of a tool on a thread of its own, and reports its progress.
#include "base/text.h"
#include "mcp/session.h"
#include "mcp/tools.h"

// Progress also restarts a client's time-out, so it is reported even when there is none.
enum { BUSY_USEC = 200000, IDLE_USEC = 2000000 };

typedef struct {
    Session *session;
    json_t *request;
    reckon_run *run;
    Batch *batch; // that it came in, or NULL
    double seconds;
    QueueTicket turn;
    atomic_bool is_stopped, is_unwanted;
    json_int_t reports;
    gint64 reported_at, reported_thoughts;
} ToolCall;

static void report(ToolCall *call, gint64 thoughts, json_t *message) {
    G_GNUC_UNUSED g_autoptr(json_t) owned = message;
    json_t *token = member(member(member(call->request, "params"), "_meta"), "progressToken");
    gint64 now = g_get_monotonic_time();
    gint64 pause = thoughts == call->reported_thoughts ? IDLE_USEC : BUSY_USEC;
    if (!token || call->is_unwanted || (call->reports && now < call->reported_at + pause))
        return;
    call->reported_at = now;
    call->reported_thoughts = thoughts;
    session_send(call->session, NULL,
                 json_pack("{ss s{sO sI sO}}", "method", "notifications/progress", "params",
                           "progressToken", token, "progress", ++call->reports, "message",
                           message));
}

static void on_event(const reckon_event *event, void *payload) {
    ToolCall *call = payload;
    if (event->kind == RECKON_EVENT_NOTICE) {
        HOLDING(&call->session->writing);
        call->session->options.log(event->text);
    } else {
        report(call, event->thoughts,
               event->kind == RECKON_EVENT_SETUP
                   ? json_text_or_null(event->text)
                   : json_sprintf("%" G_GINT64_FORMAT " thoughts from %" G_GINT64_FORMAT " calls",
                                  event->thoughts - 1,
                                  event->usage->calls + event->usage->cached_calls));
    }
}

static bool stops_waiting(void *payload) {
    ToolCall *call = payload;
    report(call, 0, json_string("waiting for its turn"));
    return call->is_stopped;
}

static void search(void *payload) {
    g_autofree ToolCall *call = payload;
    Session *session = call->session;
    g_auto(Rejection) rejection = {0};
    g_autoptr(reckon_error) error = NULL;
    if (admission_wait(&session->queue, &call->turn, &call->seconds, stops_waiting, call)) {
        budget_lower(call->run, "seconds", call->seconds);
        reckon_run_set_watcher(call->run, on_event, call);
        reckon_run_solve(call->run, &error);
        if (error || reckon_run_result(call->run)->stop != RECKON_STOP_INTERRUPTED)
            run_failed(call->run, error, &rejection);
    } else {
        reject(&rejection, 504, "queue_timeout", NULL, "its time ran out in the queue");
    }
    admission_leave(&session->queue, &call->turn);
    if (!call->is_unwanted)
        session_reply(session, call->batch, call->request, tools_result(call->run, &rejection));
    batch_release(session, call->batch);
    monitor_enter(&session->monitor);
    g_ptr_array_remove_fast(session->calls, call);
    monitor_notify(&session->monitor);
    monitor_leave(&session->monitor);
    reckon_run_free(call->run);
    json_decref(call->request);
}

static bool admit(ToolCall *call, Rejection *rejection) {
    const reckon_estimate *estimate = NULL;
    g_autoptr(reckon_error) error = NULL;
    if (reckon_run_estimate(call->run, &estimate, &error))
        return INVALID("input", "%s", reckon_error_message(error));
    call->seconds = estimate->seconds_cap;
    return admission_join(&call->session->queue, &call->turn) ||
           reject(rejection, 429, "server_busy", NULL, "the queue is full; try again shortly");
}

void tool_call_start(Session *session, Workers *workers, Batch *batch, json_t *request) {
    const json_t *params = member(request, "params");
    const char *name = json_text_at(params, "name");
    g_auto(Rejection) rejection = {0};
    ToolCall *call = g_new(ToolCall, 1);
    *call = (ToolCall){
        session, request,
        tools_new_run(session->catalog, name ? name : "", member(params, "arguments"), &rejection),
        batch};
    if (call->run && admit(call, &rejection)) {
        call->request = json_deep_copy(request); // threads share no reference count
        batch_hold(session, batch);
        monitor_enter(&session->monitor);
        g_ptr_array_add(session->calls, call);
        monitor_leave(&session->monitor);
        workers_push(workers, search, call);
        return;
    }
    // A model can mend its arguments only if it is shown the error, as a result.
    if (rejection.status == 404)
        session_refuse(session, batch, member(request, "id"), RPC_INVALID_PARAMS, rejection.message,
                       NULL);
    else
        session_reply(session, batch, request, tools_result(NULL, &rejection));
    reckon_run_free(call->run);
    g_free(call);
}

static void stop(ToolCall *call) {
    call->is_stopped = true;
    reckon_run_cancel(call->run);
}

void tool_call_cancel(Session *session, const json_t *id) {
    HOLDING(&session->monitor);
    for (guint i = 0; i < session->calls->len; i++) {
        ToolCall *call = session->calls->pdata[i];
        if (json_equal(member(call->request, "id"), id)) {
            call->is_unwanted = true;
            stop(call);
        }
    }
}

void tool_calls_end(Session *session, gint64 deadline) {
    HOLDING(&session->monitor);
    while (session->calls->len && g_get_monotonic_time() < deadline)
        monitor_wait_until(&session->monitor, deadline);
    for (guint i = 0; i < session->calls->len; i++)
        stop(session->calls->pdata[i]);
}
