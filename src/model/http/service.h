// The services known by name, and where a model's requests go.
#pragma once

#include "model/request.h"

// What a server does not take, or needs.
typedef enum {
    QUIRK_OTHER_LIMIT_NAME = 1 << 0, // of max_tokens and max_completion_tokens, than its service's
    QUIRK_FEW_LOGPROBS = 1 << 1,
    QUIRK_NO_TEMPERATURE = 1 << 2,
    QUIRK_NO_TOP_P = 1 << 3,
    QUIRK_NO_SEED = 1 << 4,
    QUIRK_NO_STOP = 1 << 5,
    QUIRK_NO_STREAM = 1 << 6,
    QUIRK_NO_STREAM_OPTIONS = 1 << 7,
    QUIRK_NO_CACHE_MARKS = 1 << 8,
    QUIRK_ADAPTIVE_THINKING = 1 << 9, // Anthropic's newer models take no budget
    QUIRK_THINKS = 1 << 10,           // reasoning has used up a reply's limit
    QUIRK_NO_SCHEMA = 1 << 11,
    // The rest concern a client's chat.
    QUIRK_NO_THINKING = 1 << 12,      // this chat is refused unless thinking is off
    QUIRK_NO_FORCED_CHOICE = 1 << 13, // a call that is required is asked for in words
    QUIRK_EFFORT_NONE = 1 << 14,      // tools go only with a reasoning_effort of "none"
    QUIRK_NO_EFFORT = 1 << 15,        // no reasoning_effort is taken, or not the client's
    QUIRK_SAYS_REASONING = 1 << 16,   // that is its name for a message's reasoning
    QUIRK_SAYS_REASONING_CONTENT = 1 << 17,
    QUIRK_NEEDS_REASONING = 1 << 18, // in each of the assistant's messages, in a chat with tools
    QUIRK_NEEDS_SIGNATURE = 1 << 19, // of earlier calls, in `extra_content`
    QUIRK_NEEDS_DETAILS = 1 << 20,   // the same, in `reasoning_details`
    QUIRK_NO_TOOL_IMAGES = 1 << 21,  // a line of text stands for each image that a tool gave
    QUIRK_NO_STRICT = 1 << 22,       // no tool is marked `strict`
} Quirk;

// What a chat's earlier messages may hold beyond OpenAI's standard.
typedef enum {
    MEMBER_REASONING = 1 << 0,       // under either of its names
    MEMBER_DETAILS = 1 << 1,         // OpenRouter's reasoning_details
    MEMBER_EXTRA_CONTENT = 1 << 2,   // Gemini's
    MEMBER_THINKING_BLOCKS = 1 << 3, // Anthropic's
    MEMBER_UNKNOWN = 1 << 4,
    MEMBERS_SIGNED = MEMBER_DETAILS | MEMBER_EXTRA_CONTENT | MEMBER_THINKING_BLOCKS,
} HistoryMember;

// The request fields through which a server is told whether to think, and for how long.
typedef enum {
    SWITCH_TEMPLATE = 1 << 0,  // chat_template_kwargs.enable_thinking
    SWITCH_EFFORT = 1 << 1,    // reasoning_effort
    SWITCH_THINKING = 1 << 2,  // thinking.type
    SWITCH_REASONING = 1 << 3, // OpenRouter's object
    SWITCH_LLAMA_BUDGET = 1 << 4,
    SWITCH_VLLM_BUDGET = 1 << 5,
} ThinkSwitch;

// A service's row gives the start; refusals add to it.
typedef struct {
    guint most_samples;     // per request; 0 for no known limit
    guint most_tokens;      // per sample; likewise
    guint flags;            // Quirk
    guint refused_switches; // ThinkSwitch
    guint refused_members;  // HistoryMember
} Quirks;

// Each limit at the lower of the two, and the flags of both.
Quirks quirks_joined(Quirks first, Quirks second);
bool quirks_include(Quirks all, Quirks some);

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
    guint think_switches;
    bool is_local;       // thinking is then off unless the user asks for it
    bool new_limit_name; // max_completion_tokens in place of max_tokens
    bool lacks_logprobs;
    bool has_developer_role; // the others drop or refuse such a message
    bool takes_any_name;     // for the model that it has
    bool compresses;         // a long prompt, by dropping its middle, unless it is told not to
    bool writes_cache;       // and may bill that above the price of input
    bool counts_one_choice;  // in its usage, whatever n was; or its older versions do
    guint silent_context;    // its default, where it cuts a longer prompt and does not say so
    Quirks quirks;
} Service;

// From index 0, then NULL.
const Service *service_by_index(size_t index);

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

// A server may echo the key. Replaces it in `*text`, which the caller owns.
void endpoint_redact(const Endpoint *endpoint, char **text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Endpoint, endpoint_free)
