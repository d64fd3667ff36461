// Streaming: the search runs on a thread of its own, and the connection's sends what it has said.
//
// A status cannot be changed once sent. So the headers wait for the first thought, for a moment,
// or for longer while calls are being retried.
#include "base/text.h"
#include "server/chat_handler.h"
#include "server/chat_reply.h"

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

    Monitor monitor; // guards the rest
    GString *unsent;
    bool has_thoughts, is_retrying, is_over, has_failed;
} Stream;

static void queue_event(Stream *stream, const json_t *event) {
    g_autofree char *text = json_to_text(event, JSON_RESULT_PRECISION);
    g_string_append_printf(stream->unsent, "data: %s\n\n", text);
}

static void queue_delta(Stream *stream, json_t *delta) {
    g_autoptr(json_t) chunk = chat_chunk(stream->handler->chat, delta);
    queue_event(stream, chunk);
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

static void tell_new_thoughts(Stream *stream) {
    g_autoptr(GString) lines = g_string_new(NULL);
    const reckon_thought *thought;
    for (; (thought = reckon_run_thought_at(stream->handler->chat->run, stream->scanned));
         stream->scanned++) {
        bool is_written =
            strcmp(thought->kind, "step") == 0 || strcmp(thought->kind, "answer") == 0;
        if (is_written && strcmp(thought->status, "failed") != 0)
            describe(lines, thought);
    }
    HOLDING(&stream->monitor);
    if (!lines->len || stream->unsent->len > MOST_UNSENT_BYTES)
        return;
    queue_delta(stream, json_pack("{ss}", "reasoning_content", lines->str));
    stream->has_thoughts = true;
    monitor_notify(&stream->monitor);
}

static void on_event(const reckon_event *event, void *payload) {
    Stream *stream = payload;
    if (event->kind == RECKON_EVENT_SEARCH) {
        tell_new_thoughts(stream);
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
    g_autoptr(json_t) events = succeeded ? chat_last_chunks(handler->chat)
                                         : json_pack("[o]", rejection_to_json(&handler->rejection));
    HOLDING(&stream->monitor);
    for (size_t i = 0; i < json_array_size(events); i++)
        queue_event(stream, json_array_get(events, i));
    g_string_append(stream->unsent, succeeded ? "data: [DONE]\n\n" : "");
    stream->is_over = true;
    stream->has_failed = !succeeded;
    monitor_notify(&stream->monitor);
    return NULL;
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
        g_string_append(stream->unsent, ": searching\n\n");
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
    reckon_run_cancel(stream->handler->chat->run);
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
    return stream->has_failed;
}

Answered chat_handler_stream(const HttpRequest *request, ChatHandler *handler) {
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){handler, .unsent = g_string_new(NULL)};
    monitor_init(&stream->monitor);
    handler->watcher = on_event;
    handler->payload = stream;
    queue_delta(stream, json_pack("{ssss}", "role", "assistant", "content", ""));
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
