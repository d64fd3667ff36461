// How a family of services spells a request and its reply.
#pragma once

#include "base/json.h"
#include "model/backend.h"
#include "model/http/message_deltas.h"
#include "model/http/service.h"
#include "model/reasoning.h"

#define BODY_PRECISION JSON_REAL_PRECISION(15)

// Samples [first, first + count) of a request, as one HTTP request.
typedef struct {
    const Endpoint *endpoint;
    const Request *request;
    guint first, count;
    guint max_tokens; // with the allowance
    guint allowance;  // for reasoning
    Quirks quirks;    // as they were known when it was sent
    bool stream;
    bool is_clients; // a chat, or a request for one of a server's clients
} RequestPlan;

static inline bool plan_has(const RequestPlan *plan, Quirk quirk) {
    return plan->quirks.flags & quirk;
}

static inline Reservation plan_reservation(const RequestPlan *plan) {
    guint reply = plan->request->max_tokens;
    return (Reservation){plan->count, MAX(plan->max_tokens, reply) - reply};
}

// A chat client's `thinking`, in Anthropic's form. NULL where the user has chosen for all clients.
static inline json_t *clients_thinking(const RequestPlan *plan) {
    const Request *request = plan->request;
    json_t *given = request->chat ? chat_member(request->chat, "thinking") : NULL;
    return request->settings.think.mode == THINK_UNSET && json_text_at(given, "type") ? given
                                                                                      : NULL;
}

static inline Think think_chosen(const RequestPlan *plan) {
    const json_t *given = clients_thinking(plan);
    if (!given)
        return plan->request->settings.think;
    return (Think){g_str_equal(json_text_at(given, "type"), "disabled") ? THINK_OFF : THINK_ON,
                   (guint)MIN(json_count_at(given, "budget_tokens"), plan->max_tokens - 1)};
}

// The user's or the client's choice, or else the default for the service.
static inline ThinkMode think_mode(const RequestPlan *plan) {
    if (plan_has(plan, QUIRK_NO_THINKING))
        return THINK_OFF;
    ThinkMode chosen = think_chosen(plan).mode;
    return chosen == THINK_UNSET && plan->endpoint->service->is_local ? THINK_OFF : chosen;
}

// The ThinkSwitch bits of the fields that this request carries.
static inline guint think_switches_sent(const RequestPlan *plan) {
    guint fields = plan->endpoint->service->think_switches & ~plan->quirks.refused_switches;
    if (!think_chosen(plan).tokens)
        fields &= ~(SWITCH_LLAMA_BUDGET | SWITCH_VLLM_BUDGET);
    return think_mode(plan) == THINK_UNSET ? 0 : fields;
}

typedef struct {
    GString *text, *reasoning;
    ThinkScan scan;
    Finish finish; // FINISH_MISSING until the service gives a reason that completes it
    bool refused;
    const char *stop_text; // of the request's, the one that the service says ended it; or NULL
    json_t *tokens;        // [{token, top_logprobs: [{token, logprob}]}], or NULL
    MessageDeltas deltas;
    bool says_reasoning; // it came as `reasoning`, and not as `reasoning_content`
} ReceivedChoice;

typedef struct {
    const RequestPlan *plan;
    ReceivedChoice *choices; // as many as were asked for
    guint seen;              // one more than the highest choice that the reply mentions
    Usage usage;
    bool has_usage;
    bool may_count_one_choice; // in its usage
    json_t *error;             // the document that reported one
} Received;

typedef struct {
    // Returns the body. `escaped` keeps the JSON of messages' texts from one request to the next.
    char *(*write)(const RequestPlan *plan, GHashTable *escaped);
    // Reads a whole body, or with `event` one event of a stream.
    void (*read)(Received *received, json_t *document, bool event);
    const char *header; // an extra one, or NULL
    // What a cache would keep of the request, when that is worth one request going first; or NULL.
    char *(*cache_key)(const Endpoint *endpoint, const Request *request);
    guint least_allowance; // that thinking can be given
} Dialect;

extern const Dialect openai_dialect;
extern const Dialect anthropic_dialect;

// What a request in OpenAI's dialect has the service write to its prompt cache.
typedef struct {
    bool is_explicit; // nothing but what is marked is written
    guint marked;     // how many messages, from the first; 0 for none
} CacheMarks;

CacheMarks openai_cache_marks(const RequestPlan *plan);

void received_init(Received *received, const RequestPlan *plan);
void received_clear(Received *received);

// The choice with that index, or NULL when it was not asked for.
ReceivedChoice *received_choice(Received *received, gint64 index);

// Notes the stop text that a service names, unless it is NULL or none of the request's.
void received_note_stop(const Received *received, ReceivedChoice *choice, const char *named);

// Once all has been read: sets reasoning that came inside a choice's text apart.
void received_finish(Received *received);

// Whether the choice came to nothing, or was cut off, because the request left no room to think.
bool received_needs_room(const Received *received, guint index);

// The usage, corrected or estimated where the service's own is known to fall short.
Usage received_usage(const Received *received);

// False when the choice is incomplete.
bool received_sample(const Received *received, guint index, Sample *sample);
