// The one interface in front of every way to run a model. A back end works on its own thread.
// model.h has the table by which a back end declares itself.
#pragma once

#include "base/text.h"
#include "model/request.h"

#include <stdatomic.h>

typedef enum { ADMIT_NOW, ADMIT_LATER, ADMIT_NEVER } Admission;

// As reckon_topic, but for the last, whose text is a relay's delta.
typedef enum { NOTICE_OTHER, NOTICE_RETRY, NOTICE_COMMAND_ERRORS, NOTICE_DELTA } NoticeTopic;

// The size of one attempt.
typedef struct {
    guint samples;
    guint allowance; // tokens for each sample's reasoning, on top of the request's limit
} Reservation;

// The context of a server that cuts a longer prompt in silence.
typedef struct {
    guint tokens; // 0 for any other
    bool is_told; // by the server; else it is assumed
} ContextWindow;

// The tokens of all calls of one run, counted as a back end works through them. Only a status line
// and the measuring of speed read them. A streamed reply counts a token for each of its pieces.
typedef struct {
    _Atomic gint64 to_read; // of the prompts that have been begun; 0 over HTTP
    _Atomic gint64 read;    // of those
    _Atomic gint64 written;
    _Atomic gint64 first_token; // when that was written, by g_get_monotonic_time; 0 until then
} TokenCounts;

// One request on its way through a back end. The owner keeps it alive until `finished`.
typedef struct Call Call;
struct Call {
    const Request *request;
    Reply *reply;  // the back end fills in the missing samples
    GError *error; // set when some stay missing
    atomic_bool cancelled;
    ContextWindow window;
    guint64 turn;        // the back end's own
    guint64 *last_turn;  // for all calls of one run, by which runs take turns
    TokenCounts *counts; // likewise; may be NULL
    // The back end's own, for all calls of one run. It starts as NULL, and is freed with g_free.
    void **run_state;
    bool is_for_client; // its run answers one of a server's clients

    // These run on the back end's thread.
    // Before each attempt. It may lower the samples; with ADMIT_NEVER it sets the call's error.
    Admission (*reserve)(Call *call, Reservation *reservation);
    // After each admitted attempt, with its samples in the reply. An attempt that broke off may
    // have cost more than `usage` says.
    void (*charge)(Call *call, Reservation reservation, const Usage *usage,
                   bool may_have_cost_more);
    // How many more attempts the caps on calls have room for.
    double (*calls_left)(Call *call);
    void (*notice)(Call *call, NoticeTopic topic, const char *text);
    // Exactly once, and last.
    void (*finished)(Call *call);
    void *owner;
};

static inline void call_count_written(const Call *call, gint64 tokens) {
    if (call->counts && tokens > 0 && atomic_fetch_add(&call->counts->written, tokens) == 0)
        call->counts->first_token = g_get_monotonic_time();
}

// How often a back end asks again after ADMIT_LATER: the refund may come from another back end.
enum { ADMIT_AGAIN_USEC = 5000 };

// What is known of the room that a model has.
typedef struct {
    guint context;       // in tokens; 0 when unknown
    guint framing;       // the tokens that its chat template adds to a lone message
    Tokenizer tokenizer; // any thread may use it
    bool reads_slowly;   // it is known to run on the processor, where a long prompt takes minutes
} Capacity;

// What a back end does well, beyond writing text. A search picks its defaults and its methods by
// these. A service may still take a grammar or give log-probabilities when the user asks for them,
// which model_check decides.
typedef struct {
    bool follow_grammar; // it holds any model to WANT_LINES, at no extra cost
    bool weigh_labels;   // it gives any model's exact probabilities for WANT_WEIGHTS, likewise
    bool reorder_items;  // it holds a reply to a request's `items`
    bool continue_reply; // it goes on from a request's `reply_start`
    bool show_hidden;    // it gives a model's hidden states for WANT_HIDDEN
    bool show_surprise;  // it serves WANT_SURPRISE
    bool count_tokens;   // it has a Capacity, and refuses too long a prompt before doing any work
    bool call_cheaply;   // a short call costs no fee or round trip, and shares its prompt's prefix
    bool share_kv_cache; // all calls use one KV cache, so many problems at once evict each other
    bool pass_images;    // a chat's images reach the model, or its service refuses them
} Capabilities;

// A back end that is running.
typedef struct Backend Backend;
struct Backend {
    // Takes calls together so that they can share a batch. Any thread may call it.
    void (*submit)(Backend *backend, Call *const *calls, guint count);
    // Asks the back end to look for cancelled calls. Any thread may call it. May be NULL.
    void (*wake)(Backend *backend);
    // Every call must have finished.
    void (*close)(Backend *backend);
    Capacity capacity; // if it can count tokens
};

// Reports slow set-up work, on the thread that asked for it.
typedef struct {
    // `total` is 0 when unknown. Returning false cancels the work.
    bool (*advance)(void *payload, const char *what, gint64 done, gint64 total);
    void (*notice)(void *payload, const char *text);
    void *payload;
} Observer;

// A model that is at hand. Its texts are lent to the lister for the call.
typedef struct {
    const char *name;     // as the option `model` takes it
    gint64 bytes;         // 0 when unknown
    const char *source;   // the cache or the service that has it; a constant
    const char *location; // its first file, or its server; may be NULL
} ListedModel;

typedef void ModelLister(void *payload, const ListedModel *model);

typedef enum { LOOKUP_AUTO, LOOKUP_ON, LOOKUP_OFF } Lookup;

typedef struct {
    guint concurrency; // 0 picks
    bool stream;
    double timeout;    // seconds of silence before an HTTP request is given up
    guint retries;     // per request
    guint threads;     // in-process; 0 picks
    guint context;     // in tokens; 0 picks, or over HTTP is unknown
    int gpu_layers;    // in-process; negative offloads those that fit
    bool prefix_cache; // in-process
    bool ggml_kernels; // in-process: leaves Reckon's own unused
    Lookup lookup;     // in-process
    RequestSettings settings;
} BackendOptions;

// What the libllama module exports, as `reckon_local_module`.
typedef struct {
    Backend *(*open)(const char *path, const BackendOptions *options, const Observer *observer,
                     GError **error);
    // The processor's features and the devices that a model would run on, a line each.
    char *(*describe)(void);
} LocalModule;
