// Streaming: the search runs on a thread of its own, and the connection's sends what it has said.
//
// A status cannot be changed once sent. So the headers wait for the first words, for a moment,
// or for longer while calls are being retried.
#include "base/json_exact.h"
#include "base/text.h"
#include "server/chat_handler.h"

#include <math.h>
#include <string.h>

enum {
    KEEP_ALIVE_USEC = 2000000,
    LONGEST_HOLD_USEC = 30000000,
    THOUGHT_CHARACTERS = 240,
    MOST_UNSENT_BYTES = 1 << 20, // past this, a slow client misses progress but not the answer
    BLOCK_BYTES = 16384,
};

typedef struct {
    ChatHandler *handler;
    pthread_t thread;
    guint scanned;

    Monitor monitor; // guards the rest, and what the chat keeps of its stream
    GString *unsent;
    bool has_thoughts, is_retrying, is_over, has_failed;
} Stream;

// Takes the list.
static void queue_events(Stream *stream, json_t *events) {
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (json_text_at(event, "type"))
            g_string_append_printf(stream->unsent, "event: %s\n", json_text_at(event, "type"));
        g_autofree char *text = json_to_exact_text(event, JSON_RESULT_PRECISION);
        g_string_append(g_string_append(g_string_append(stream->unsent, "data: "), text), "\n\n");
    }
    json_decref(events);
}

// Takes the delta.
static void queue_delta(Stream *stream, json_t *delta, bool is_progress) {
    G_GNUC_UNUSED g_autoptr(json_t) owned = delta;
    Chat *chat = stream->handler->chat;
    HOLDING(&stream->monitor);
    if (is_progress && stream->unsent->len > MOST_UNSENT_BYTES)
        return;
    json_t *events = json_array();
    stream->handler->protocol->add(chat, delta, events);
    queue_events(stream, events);
    json_append_string(chat->sent, json_object_get(delta, "content"));
    if (!is_progress)
        json_append_string(chat->sent_reasoning, json_object_get(delta, "reasoning_content"));
    stream->has_thoughts = true;
    monitor_notify(&stream->monitor);
}

static void describe(GString *lines, const reckon_thought *thought) {
    g_autofree char *text = text_excerpt(thought->text, THOUGHT_CHARACTERS);
    g_string_append_printf(lines, "%*s- %s", 2 * (int)MIN(thought->hops - 1, 8), "", text);
    if (!isnan(thought->score))
        g_string_append_printf(lines, " [%.2f]", thought->score);
    if (strcmp(thought->status, "kept") != 0)
        g_string_append_printf(lines, " (%s)", thought->status);
    g_string_append_c(lines, '\n');
}

// A chat's reasoning is its model's own, which an agent may send back.
static void tell_new_thoughts(Stream *stream) {
    if (stream->handler->chat->is_passed_on)
        return;
    g_autoptr(GString) lines = g_string_new(NULL);
    const reckon_thought *thought;
    for (;
         (thought = reckon_run_thought_at(chat_first_run(stream->handler->chat), stream->scanned));
         stream->scanned++) {
        bool is_written =
            strcmp(thought->kind, "step") == 0 || strcmp(thought->kind, "answer") == 0;
        if (is_written && strcmp(thought->status, "failed") != 0)
            describe(lines, thought);
    }
    if (lines->len)
        queue_delta(stream, json_pack("{ss}", "reasoning_content", lines->str), true);
}

static void on_event(const reckon_event *event, void *payload) {
    Stream *stream = payload;
    if (event->kind == RECKON_EVENT_SEARCH) {
        tell_new_thoughts(stream);
    } else if (event->kind == RECKON_EVENT_REPLY) {
        queue_delta(stream, json_loads(event->text, 0, NULL), false);
    } else if (event->topic == RECKON_TOPIC_RETRY) {
        HOLDING(&stream->monitor);
        stream->is_retrying = true;
    }
}

static void *search(void *payload) {
    Stream *stream = payload;
    ChatHandler *handler = stream->handler;
    bool succeeded = chat_handler_run(handler);
    if (succeeded)
        tell_new_thoughts(stream);
    json_t *events = json_array();
    HOLDING(&stream->monitor);
    if (succeeded)
        handler->protocol->close(handler->chat, events);
    else
        handler->protocol->fail(handler->chat, &handler->rejection, events);
    queue_events(stream, events);
    g_string_append(stream->unsent, succeeded ? handler->protocol->ending : "");
    stream->is_over = true;
    stream->has_failed = !succeeded;
    monitor_notify(&stream->monitor);
    return NULL;
}

static void keep_alive(Stream *stream) {
    const ChatHandler *handler = stream->handler;
    if (!handler->protocol->keep_alive) {
        g_string_append(stream->unsent, ": searching\n\n");
        return;
    }
    json_t *events = json_array();
    handler->protocol->keep_alive(handler->chat, events);
    queue_events(stream, events);
}

static ssize_t read_stream(void *payload, uint64_t position, char *buffer, size_t room) {
    Stream *stream = payload;
    gint64 deadline = g_get_monotonic_time() + KEEP_ALIVE_USEC;
    HOLDING(&stream->monitor);
    while (!stream->unsent->len && !stream->is_over && g_get_monotonic_time() < deadline)
        monitor_wait_until(&stream->monitor, deadline);
    if (!stream->unsent->len && stream->is_over)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!stream->unsent->len)
        keep_alive(stream);
    size_t size = MIN(room, stream->unsent->len);
    memcpy(buffer, stream->unsent->str, size);
    g_string_erase(stream->unsent, 0, (gssize)size);
    return (ssize_t)size;
}

static void stream_free(Stream *stream) {
    chat_handler_free(stream->handler);
    g_string_free(stream->unsent, TRUE);
    monitor_clear(&stream->monitor);
    g_free(stream);
}

static void end_stream(void *payload) {
    Stream *stream = payload;
    stream->handler->is_abandoned = true;
    chat_cancel(stream->handler->chat);
    pthread_join(stream->thread, NULL);
    stream_free(stream);
}

static bool fails_at_once(Stream *stream) {
    gint64 started = g_get_monotonic_time();
    HOLDING(&stream->monitor);
    for (gint64 deadline;
         !stream->has_thoughts && !stream->is_over &&
         (deadline = started + (stream->is_retrying ? LONGEST_HOLD_USEC : KEEP_ALIVE_USEC)) >
             g_get_monotonic_time();)
        monitor_wait_until(&stream->monitor, deadline);
    return stream->has_failed && !stream->handler->chat->sent->len;
}

Answered chat_handler_stream(const HttpRequest *request, ChatHandler *handler) {
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){handler, .unsent = g_string_new(NULL)};
    monitor_init(&stream->monitor);
    handler->watcher = on_event;
    handler->payload = stream;
    json_t *events = json_array();
    handler->protocol->open(handler->chat, events);
    queue_events(stream, events);
    if (pthread_create(&stream->thread, NULL, search, stream) != 0) {
        admission_leave(&handler->server->queue, &handler->turn);
        stream_free(stream);
        return MHD_NO;
    }
    if (fails_at_once(stream)) {
        Answered answered = answer_rejection(request, &handler->rejection);
        end_stream(stream);
        return answered;
    }
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream, stream, end_stream);
    MHD_add_response_header(response, "X-Accel-Buffering", "no"); // for nginx
    return answer_with(request, MHD_HTTP_OK, "text/event-stream", response);
}
