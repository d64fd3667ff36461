// The services known by name, and where a model's requests go.
#pragma once

#include "model/request.h"

// What a server does not take. A service's row gives the start; refusals add to it.
typedef struct {
    guint most_samples;  // per request; 0 for no known limit
    guint most_tokens;   // per sample; likewise
    bool new_limit_name; // max_completion_tokens in place of max_tokens
    bool tried_both_limit_names;
    bool few_logprobs;
    bool no_temperature, no_seed, no_stop, no_stream, no_stream_options;
} Quirks;

typedef enum { DIALECT_OPENAI, DIALECT_ANTHROPIC } DialectId;

// The request fields through which a server takes a grammar.
typedef enum { GRAMMAR_LLAMA = 1, GRAMMAR_VLLM = 2, GRAMMAR_SGLANG = 4 } GrammarField;

typedef struct {
    const char *name;
    const char *base_url; // NULL when only the environment can give it
    const char *base_env;
    const char *key_env;
    const char *key_header; // NULL for a bearer token
    bool needs_key;
    DialectId dialect;
    guint grammar_fields;
    bool lacks_logprobs;
    bool writes_cache;      // and may bill that above the price of input
    bool counts_one_choice; // in its usage, whatever n was
    Quirks quirks;
} Service;

typedef struct {
    const Service *service;
    char *url;
    char *shown_url; // safe to print and store
    char *model;
    char *key; // NULL when there is none
    char *key_env;
    bool needs_key;
} Endpoint;

// `name` is PROVIDER/NAME, or any name when there is a base URL. `key_env` is optional.
Endpoint *endpoint_new(const char *name, const char *base_url, const char *key_env, GError **error);
void endpoint_free(Endpoint *endpoint);

// Fails when the service needs a key and has none, or is known to lack what is wanted.
bool endpoint_check(const Endpoint *endpoint, Want want, GError **error);

// What to tell a user who wants something that the service lacks, or NULL for plain text.
const char *want_missing_advice(Want want);

// A server may echo the key. Replaces it in `*text`, which the caller owns.
void endpoint_redact(const Endpoint *endpoint, char **text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Endpoint, endpoint_free)
