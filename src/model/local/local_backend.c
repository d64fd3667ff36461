// The in-process back end: one thread that keeps every waiting call in one stream of batches.
//
// This is continuous batching. Before each batch the thread admits waiting calls, up to the
// concurrency. It fills the batch with the tokens that the running sequences lack in the KV cache,
// prompts and newly drawn tokens alike, decodes it, and draws each sequence's next token. A call
// leaves as soon as its last sequence ends, and another can take its place in the next batch.
#include "base/error.h"
#include "base/monitor.h"
#include "model/local/checkpoints.h"
#include "model/local/context_growth.h"
#include "model/local/decode_step.h"
#include "model/local/device_placement.h"
#include "model/local/llama_library.h"
#include "model/local/local_call.h"
#include "model/local/prefix_cache.h"

typedef struct {
    Backend backend;
    LocalModel *model;
    TokenTree *tree;
    WrittenStates *written;
    ComputeThreads *threads;
    guint concurrency;
    GPtrArray *calls; // LocalCall, oldest first; the thread's own
    pthread_t thread;

    Monitor monitor; // guards the rest
    GQueue waiting;  // Call, by turn
    guint64 turn;    // the latest to have begun
    bool look_for_cancelled, closing;
} Local;

static void put_back(Local *local, Call *call) {
    HOLDING(&local->monitor);
    g_queue_push_head(&local->waiting, call);
}

// Takes a cancelled call, or else the next one if there is room. Sleeps while there is no work.
static Call *next_call(Local *local) {
    HOLDING(&local->monitor);
    while (!local->calls->len && !local->waiting.length && !local->closing)
        monitor_wait(&local->monitor);
    for (GList *link = local->waiting.head; link && local->look_for_cancelled; link = link->next) {
        Call *call = link->data;
        if (call->cancelled) {
            g_queue_delete_link(&local->waiting, link);
            return call;
        }
    }
    local->look_for_cancelled = false;
    Call *next = local->calls->len < local->concurrency ? g_queue_pop_head(&local->waiting) : NULL;
    if (next)
        local->turn = MAX(local->turn, next->turn);
    return next;
}

// Returns false when the call has to wait for its budget.
static bool start(Local *local, Call *call) {
    Reservation reservation = {reply_missing(call->reply),
                               reasoning_allowance(call->request, false)};
    if (call->cancelled)
        fail(&call->error, ERROR_CANCELLED, "cancelled");
    Admission admission = call->error ? ADMIT_NEVER : call->reserve(call, &reservation);
    if (admission == ADMIT_NOW && call->request->is_conversation)
        context_update_limit(local->model);
    if (admission == ADMIT_NOW)
        g_ptr_array_add(local->calls,
                        local_call_new(call, reservation, local->tree, local->written));
    else if (admission == ADMIT_NEVER)
        call->finished(call);
    else
        put_back(local, call);
    return admission != ADMIT_LATER;
}

static void finish_calls(Local *local) {
    for (guint i = 0; i < local->calls->len;) {
        const LocalCall *running = local->calls->pdata[i];
        Call *call = running->call;
        if (running->sequences->len && call->cancelled && !call->error)
            fail(&call->error, ERROR_CANCELLED, "cancelled");
        if (running->sequences->len && !call->error) {
            i++;
            continue;
        }
        local_call_finish(g_ptr_array_steal_index(local->calls, i), local->tree);
        if (!call->error && reply_missing(call->reply))
            put_back(local, call); // the budget allowed only some of its samples
        else
            call->finished(call);
    }
}

// When running sequences fill the KV cache, the youngest gives way and is prefilled again later.
static void preempt_youngest(Local *local, const GPtrArray *sequences) {
    for (guint i = sequences->len; i-- > 0;) {
        if (((Sequence *)sequences->pdata[i])->slot >= 0) {
            token_tree_release(local->tree, sequences->pdata[i], 0);
            return;
        }
    }
}

// The runs' sequences in turn, so that a wide search does not keep every slot to itself.
static GPtrArray *list_sequences(const Local *local) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    guint longest = 0;
    for (guint i = 0; i < local->calls->len; i++) {
        const LocalCall *running = local->calls->pdata[i];
        guint run = runs->len;
        if (!g_ptr_array_find(runs, running->call->last_turn, &run)) {
            g_ptr_array_add(runs, running->call->last_turn);
            g_ptr_array_add(lists, g_ptr_array_new());
        }
        local_call_list_sequences(running, lists->pdata[run]);
        longest = MAX(longest, ((GPtrArray *)lists->pdata[run])->len);
    }
    GPtrArray *sequences = g_ptr_array_new();
    for (guint place = 0; place < longest; place++)
        for (guint run = 0; run < lists->len; run++)
            if (place < ((GPtrArray *)lists->pdata[run])->len)
                g_ptr_array_add(sequences, ((GPtrArray *)lists->pdata[run])->pdata[place]);
    return sequences;
}

// Lets libllama leave a slow forward pass that nobody is waiting for.
static bool batch_is_unwanted(void *payload) {
    const Local *local = payload;
    for (guint i = 0; i < local->calls->len; i++)
        if (!((LocalCall *)local->calls->pdata[i])->call->cancelled)
            return false;
    return true;
}

static bool keep_loading(void *local, const char *what, gint64 done, gint64 total) {
    return !batch_is_unwanted(local);
}

static void tell_oldest_call(void *local, const char *text) {
    Call *call = ((LocalCall *)((Local *)local)->calls->pdata[0])->call;
    call->notice(call, NOTICE_OTHER, text);
}

// The sequences have lost their slots with the failed batch, and are prefilled again from the
// start.
static bool move_to_cpu(Local *local) {
    Observer observer = {keep_loading, tell_oldest_call, local};
    if (!local->model->uses_gpu || !placement_move_to_cpu(local->model, &observer, NULL))
        return false;
    token_tree_free(local->tree);
    local->tree = token_tree_new(local->model);
    llama_set_abort_callback(local->model->context, batch_is_unwanted, local);
    return true;
}

// Returns false if no batch can be run yet: the context could not be made large enough for a call,
// which has then failed, or the model has had to leave its GPU.
static bool fit_context(Local *local, const GPtrArray *sequences) {
    if (context_grow_if_due(local->tree, sequences))
        llama_set_abort_callback(local->model->context, batch_is_unwanted, local);
    if (local->model->has_crashed && move_to_cpu(local))
        return false;
    bool all_fit = true;
    for (guint i = 0; i < local->calls->len; i++)
        all_fit &= local_call_check_fit(local->calls->pdata[i]);
    return all_fit;
}

static void run_batch(Local *local) {
    bool has_state = local->model->sharing == SHARE_CHECKPOINTS;
    g_autoptr(GPtrArray) sequences = list_sequences(local);
    if (!fit_context(local, sequences))
        return;
    for (guint i = 0; i < sequences->len; i++)
        ((Sequence *)sequences->pdata[i])->output = -1;
    if (model_is_recurrent(local->model->model))
        hidden_states_keep_apart(local->tree, sequences);
    if (has_state)
        checkpoints_fill(local->tree, sequences);
    else
        prefix_cache_fill(local->tree, sequences);
    g_autoptr(GPtrArray) generations = g_ptr_array_new();
    for (guint i = 0; i < local->calls->len; i++)
        local_call_list_generations(local->calls->pdata[i], generations);
    step_add_guesses(local->tree, generations);
    token_tree_check(local->tree);
    if (!local->tree->row_count) {
        preempt_youngest(local, sequences);
        return;
    }
    Decoded decoded = token_tree_decode(local->tree);
    if (decoded == DECODE_FAILED && move_to_cpu(local))
        return;
    if (decoded == DECODED && has_state)
        checkpoints_save(local->tree);
    if (decoded == DECODED)
        step_advance(local->tree, generations, local->threads);
    for (guint i = 0; i < local->calls->len; i++) {
        LocalCall *running = local->calls->pdata[i];
        if (decoded == DECODED)
            local_call_advance(running, local->tree);
        else if (decoded == DECODE_FAILED)
            fail(&running->call->error, ERROR_MODEL,
                 "libllama could not evaluate a batch; try a lower --context, or --kernels ggml");
    }
}

static void *serve(void *payload) {
    Local *local = payload;
    for (;;) {
        Call *call = next_call(local);
        if (!call && !local->calls->len)
            return NULL;
        bool started = call && start(local, call);
        if (!started && local->calls->len)
            run_batch(local);
        else if (!started)
            g_usleep(ADMIT_AGAIN_USEC);
        finish_calls(local);
    }
}

static void local_submit(Backend *backend, Call *const *calls, guint count) {
    Local *local = (Local *)backend;
    HOLDING(&local->monitor);
    for (guint i = 0; i < count; i++) {
        calls[i]->turn = *calls[i]->last_turn = MAX(*calls[i]->last_turn, local->turn) + 1;
        GList *after = local->waiting.tail;
        while (after && ((Call *)after->data)->turn > calls[i]->turn)
            after = after->prev;
        g_queue_insert_after(&local->waiting, after, calls[i]);
    }
    monitor_notify(&local->monitor);
}

static void local_wake(Backend *backend) {
    Local *local = (Local *)backend;
    HOLDING(&local->monitor);
    local->look_for_cancelled = true;
}

static void local_close(Backend *backend) {
    Local *local = (Local *)backend;
    monitor_enter(&local->monitor);
    local->closing = true;
    monitor_notify(&local->monitor);
    monitor_leave(&local->monitor);
    pthread_join(local->thread, NULL);
    g_ptr_array_unref(local->calls);
    token_tree_free(local->tree);
    g_hash_table_unref(local->written);
    compute_threads_free(local->threads);
    local_model_free(local->model);
    monitor_clear(&local->monitor);
    g_free(local);
}

static guint count_tokens(const void *model, const char *text) {
    g_autoptr(GArray) tokens = local_model_tokenize(model, text, false);
    return tokens->len;
}

static Capacity capacity_of(const LocalModel *model, const BackendOptions *options) {
    g_autoptr(Request) empty = request_new();
    empty->settings = options->settings;
    request_add_message(empty, ROLE_USER, "");
    PromptTokens prompt = {0};
    guint framing = prompt_tokens_init(&prompt, model, empty, NULL) ? prompt.tokens->len : 0;
    prompt_tokens_clear(&prompt);
    return (Capacity){model->first_context, framing, {count_tokens, model}, !model->uses_gpu};
}

static Backend *local_open(const char *path, const BackendOptions *options,
                           const Observer *observer, GError **error) {
    LocalModel *model = local_model_load(path, options, observer, error);
    if (!model)
        return NULL;
    Local *local = g_new0(Local, 1);
    local->backend = (Backend){local_submit, local_wake, local_close, capacity_of(model, options)};
    local->model = model;
    local->tree = token_tree_new(model);
    local->written = written_states_new();
    local->threads = compute_threads_new(llama_n_threads(model->context));
    local->concurrency = options->concurrency;
    local->calls = g_ptr_array_new();
    monitor_init(&local->monitor);
    llama_set_abort_callback(model->context, batch_is_unwanted, local);
    local->thread = thread_start(serve, local);
    return &local->backend;
}

__attribute__((visibility("default")))
const LocalModule reckon_local_module = {local_open, library_describe};
