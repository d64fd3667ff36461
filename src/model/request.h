// What is asked of a model and what comes back, in no service's terms.
#pragma once

#include "model/chat/chat_body.h"

typedef enum { ROLE_SYSTEM, ROLE_USER, ROLE_ASSISTANT } Role;

typedef struct {
    Role role;
    char *text;
} Message;

// Frozen: the values are hashed into store keys. Add new ones at the end.
typedef enum {
    WANT_TEXT,    // free text
    WANT_LINES,   // each sample is up to `lines` of the `choices`, one a line: a grammar
    WANT_WEIGHTS, // no text: how likely each of the `choices` is as the reply
    WANT_HIDDEN,  // no text: the model's hidden states over the last message, at `depths`
    // With `reply_start`: how surprising each of the `choices` is, as the reply's next lines in
    // turn. The text has a line for each: the choice up to its most surprising token, and then the
    // model's own token. That line is empty where nothing was a surprise.
    WANT_SURPRISE,
} Want;

// A depth is a place among a model's layers, in eighths of their number. Frozen, like the poolings.
enum { WHOLE_DEPTH = 8 };
typedef guint DepthSet; // has a bit for each of some depths from 1 to 7

static inline DepthSet depth_set_of(guint depth) {
    return 1U << depth;
}

static inline guint depth_set_size(DepthSet depths) {
    return (guint)__builtin_popcount(depths);
}

// How the hidden states of a message's tokens become one: the last token's, or their mean.
typedef enum { POOLING_LAST, POOLING_MEAN, POOLING_COUNT } Pooling;

enum { HIDDEN_UNIT = G_MAXINT16 }; // the length that each token's state is scaled to

// Reads a sample line by line as it is written, on a back end's thread, and can end it early.
typedef struct {
    void *(*open)(const void *payload);
    bool (*has_enough)(void *reader, const char *line);
    void (*close)(void *reader);
    const void *payload;
} LineWatch;

typedef struct {
    void *reader;
    gsize read, searched; // bytes
} Watching;

// Frozen: the values are hashed into store keys. Add new ones at the end.
typedef enum { THINK_UNSET, THINK_OFF, THINK_ON } ThinkMode;

typedef struct {
    ThinkMode mode;
    guint tokens; // the most that reasoning may take; 0 when the user set no cap
} Think;

// What the user set for a model; zero where they set nothing. No back end's default belongs here,
// since these are part of a store key.
typedef struct {
    Think think;
    double top_p;
    const char *extra_body; // a JSON object with sorted keys, owned by the model
} RequestSettings;

typedef struct {
    GArray *messages; // Message
    Want want;
    GStrv choices;
    guint lines;
    // Under WANT_WEIGHTS: the choices are weighed against each other even if the model would rather
    // say something else.
    bool must_choose;
    // Optional: how much of the last message is instructions, which many requests start with. A
    // recurrent model keeps its state there, and WANT_HIDDEN reads only what follows.
    guint shared_bytes;
    // Where WANT_HIDDEN reads. For text it is a hint, outside the digest, that the reply's states
    // will be asked for, and are worth keeping while it is written.
    DepthSet depths;
    GStrv stop;      // optional: a sample ends before the first of these
    LineWatch watch; // optional
    GStrv items; // optional: with `reorder_items`, the reply is a list of just these, in any order
    // Optional, with `continue_reply`: what the reply has so far, which may be nothing. A text goes
    // on from there. Under WANT_WEIGHTS it is whole lines, and each choice is weighed as the next's
    // start.
    char *reply_start;
    char *grammar; // optional: in GBNF, for a back end that can follow a grammar
    // Optional, and borrowed from the task.
    const char *schema; // a JSON Schema, to hold the reply to where that can be done
    const char *fence;  // a language: in-process, a reply ends with its first code block in that
    // Optional, and borrowed from the problem: what a client sent. `messages` are then all of it as
    // text.
    const ChatBody *chat;
    // Optional, and likewise borrowed: a client's own response_format for `schema`, in a request
    // that is no chat. It is not in the digest.
    json_t *response_format;
    bool leaves_temperature; // to the service, as neither the client nor the user set one
    bool has_clients_limit;  // which reasoning must keep to as well
    bool is_only_call;       // of its run; not in the digest
    bool is_relayed;         // as it is written; likewise
    bool is_conversation;    // a later request is likely to go on from this one; likewise
    bool is_previewed; // relayed to a reader who can bear a retry that starts it again; likewise
    guint samples;
    guint max_tokens; // per sample
    double temperature;
    // The task's, where a search has put 0 in its place. It is not in the digest.
    double sampled_temperature;
    RequestSettings settings;
    guint32 seed; // sample i is drawn with seed + i
    // Equal for requests about one text, which a server can cache. It is not in the digest.
    guint affinity;
} Request;

typedef enum {
    FINISH_MISSING, // not received
    FINISH_STOP,
    FINISH_LENGTH,
    FINISH_REFUSED,
} Finish;

typedef struct {
    Finish finish;
    char *text;      // valid UTF-8; NULL only while missing
    char *reasoning; // what the model thought first, where it shows that; else NULL
    // One per choice. For WANT_WEIGHTS they sum to 1, or are all 0; for WANT_SURPRISE they are
    // nats.
    double *weights;
    char *calls;     // of tools, as a chat completion lists them; or NULL
    char *opaque;    // the JSON of ChatMessage.opaque; or NULL
    GBytes *hidden;  // for WANT_HIDDEN: a state of gint16 for each Pooling, depth after depth
    char *stop_text; // the client's that ended a reply in a chat, where that is known; or NULL
} Sample;

typedef struct {
    gint64 calls; // requests sent
    gint64 prompt_tokens, completion_tokens;
    gint64 reasoning_tokens;   // of the completion tokens
    gint64 reused_tokens;      // of the prompt tokens, those that came from a prefix cache
    gint64 cache_write_tokens; // of the prompt tokens, those billed extra for entering one
    gint64 estimated_calls;    // those whose tokens the service did not report in full
    double cost; // in dollars. From a back end, 0 unless the service said; else NAN when unknown
} Usage;

// What is known of the sizes when a prompt does not fit the context.
typedef struct {
    guint context, prompt; // in the model's tokens; 0 where unknown
} Overflow;

// Reads them from the words in which a service refuses a prompt.
Overflow overflow_read(const char *message);

typedef struct {
    Sample *samples;
    guint count;
    Usage usage;       // of the requests that brought these samples
    Overflow overflow; // if the call failed with ERROR_OVERFLOW
} Reply;

// Gives --extra-body with sorted keys, so that its spelling changes no store key. NULL for one that
// is no JSON object, or that sets what budgets and the store rest on.
char *extra_body_read(const char *text, GError **error);
// Lays the members over `body`, and those of inner objects over theirs. A null removes its member.
// `extra` may be NULL.
void extra_body_merge(json_t *body, const char *extra);

Request *request_new(void);
void request_free(Request *request);
void request_add_message(Request *request, Role role, const char *text);
const Message *request_message(const Request *request, guint index);

// Puts the context's system text before the request's own, and its turns before the prompt.
void request_add_context(Request *request, const Request *context);

// The last message, which is the rendered prompt.
const char *request_prompt(const Request *request);

// The JSON Schema that a grammar is to hold the reply to, or NULL.
const char *request_schema(const Request *request);
// The tools that the reply may call, or NULL.
const json_t *request_tools(const Request *request);

// The size of all messages.
gsize request_bytes(const Request *request);

// A SHA-256 in hex of the request as the user asked for it, with `context` mixed in.
char *request_digest(const Request *request, const char *context);

// A hash of the first `count` messages' text; NULL for none.
char *request_prefix_digest(const Request *request, guint count);

// Cuts `text` at the request's first stop text. Returns that, or NULL if there was none.
const char *request_cut_at_stop(const Request *request, char *text);

// Shows the new lines of `text` to the request's watch. Once that has enough, cuts the text there
// and returns true.
bool watching_cuts(Watching *watching, const Request *request, GString *text);
void watching_clear(Watching *watching, const Request *request);

// `count` missing samples.
Reply *reply_new(guint count);
void reply_free(Reply *reply);
guint reply_missing(const Reply *reply);

// Keeps the text, made valid and trimmed, unless it is blank.
void sample_set_reasoning(Sample *sample, const GString *reasoning);
// Takes the list, which may be NULL or empty, and gives an id to each call that has none.
void sample_set_calls(Sample *sample, json_t *calls, guint32 seed);
// Of all that the model wrote for it.
gsize sample_bytes(const Sample *sample);
void sample_clear(Sample *sample);
void sample_copy(Sample *to, const Sample *from, const Request *request);

void usage_add(Usage *total, const Usage *part);
// What to tell a user whose model cannot give what is wanted, or NULL for plain text.
const char *want_missing_advice(Want want);
const char *role_name(Role role);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)
