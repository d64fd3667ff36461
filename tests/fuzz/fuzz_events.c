#include "support.h"

#include "model/http/dialect.h"
#include "model/http/error_policy.h"
#include "model/http/event_stream.h"

static const Dialect *dialect_of(const Received *received) {
    return received->plan->endpoint->service->dialect == DIALECT_ANTHROPIC ? &anthropic_dialect
                                                                           : &openai_dialect;
}

static void read_event(void *received, const char *data, size_t length) {
    g_autoptr(json_t) event =
        json_load_lossy(data, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL);
    if (event)
        dialect_of(received)->read(received, event, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const models[] = {"llama-server/m", "anthropic/m"};
    g_autoptr(Endpoint) endpoint = endpoint_new(models[size % 2], NULL, NULL, NULL);
    g_autoptr(json_t) members =
        json_pack("{s[{ssss}]}", "messages", "role", "user", "content", "q");
    g_autoptr(ChatBody) chat = size % 11 < 5 ? chat_body_new(members, NULL) : NULL;
    g_autoptr(Request) request = request_new();
    request->chat = chat;
    request_add_message(request, ROLE_USER, "q");
    request->want = size % 3 ? WANT_TEXT : WANT_WEIGHTS;
    request->choices = g_strsplit("sure likely", " ", -1);
    RequestPlan plan = {endpoint, request, .count = 2, .max_tokens = 9};
    Received received;
    received_init(&received, &plan);
    EventStream stream;
    event_stream_init(&stream, read_event, &received);
    for (size_t at = 0, piece = 1 + size % 7; at < size; at += piece)
        event_stream_feed(&stream, (const char *)data + at, MIN(piece, size - at));
    event_stream_clear(&stream);
    g_autoptr(json_t) whole =
        json_loadb((const char *)data, size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    if (whole)
        dialect_of(&received)->read(&received, whole, false);
    received_finish(&received);
    g_autofree char *body = g_strndup((const char *)data, size);
    g_auto(ErrorAction) action =
        error_action_for(&(Refusal){size % 5 ? 400 : 429, whole, body ? body : ""}, &plan,
                         &(Quirks){0}, &(Quirks){0});
    g_assert(action.message);
    for (guint i = 0; i < plan.count; i++) {
        Sample sample = {0};
        received_needs_room(&received, i);
        received_sample(&received, i, &sample);
        require_valid(sample.text);
        sample_clear(&sample);
    }
    g_assert(received_usage(&received).completion_tokens >= 0);
    received_clear(&received);
    return 0;
}
