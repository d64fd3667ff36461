// How a family of services spells a request and its reply.
#pragma once

#include "base/json.h"
#include "model/http/service.h"
#include "model/request.h"

#define BODY_PRECISION JSON_REAL_PRECISION(15)

// Samples [first, first + count) of a request, as one HTTP request.
typedef struct {
    const Endpoint *endpoint;
    const Request *request;
    guint first, count;
    guint max_tokens;
    Quirks quirks; // as they were known when it was sent
    bool stream;
} Shipment;

typedef struct {
    GString *text;
    Finish finish; // FINISH_MISSING until the service gives a reason that completes it
    bool refused;
    json_t *logprobs; // the likeliest first tokens: [{token, logprob}]
} Choice;

typedef struct {
    const Shipment *shipment;
    Choice *choices; // as many as were asked for
    guint seen;      // one more than the highest choice that the reply mentions
    Usage usage;
    bool has_usage;
    bool usage_of_one_choice;
    json_t *error; // the document that reported one
} Received;

typedef struct {
    // Returns the body. `spelt` is the dialect's own, from string to string, and outlasts requests.
    char *(*write)(const Shipment *shipment, GHashTable *spelt);
    // Reads a whole body, or with `event` one event of a stream.
    void (*read)(Received *received, json_t *document, bool event);
    const char *header; // an extra one, or NULL
    // What a cache would keep of the request, when that is worth one request going first; or NULL.
    char *(*cache_key)(const Request *request);
} Dialect;

extern const Dialect openai_dialect;
extern const Dialect anthropic_dialect;

void received_init(Received *received, const Shipment *shipment);
void received_clear(Received *received);

// The choice with that index, or NULL when it was not asked for.
Choice *received_choice(Received *received, gint64 index);
void choice_append(Choice *choice, const json_t *string);

// The usage, corrected or estimated where the service's own is known to fall short.
Usage received_usage(const Received *received);

// False when the choice is incomplete.
bool received_sample(const Received *received, guint index, Sample *sample);
