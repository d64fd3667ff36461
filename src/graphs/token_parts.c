// A part may have the tokens that the context has left after the prompt and the reply. Where the
// context is unknown, a refusal says how much smaller the next try must be.
#include "graphs/scope.h"

#include <string.h>

enum {
    DEFAULT_CONTEXT = 8192,    // for an estimate, where nothing is known
    LARGEST_PART = 100000,     // to try on a service whose context is unknown
    LARGEST_IN_PROCESS = 1024, // a small model misses more in a longer part, and is slower on it
    LARGEST_ROUND = 2560,      // there too, but of retrieved passages, which are best read together
    SMALLEST_PART = 32,
    TOKENS_A_MESSAGE = 8,
    BYTES_A_TOKEN = 4,
};

// What a part's prompt takes beside the part.
typedef struct {
    Request *request; // with an empty part; NULL if the graph asks nothing
    guint reply;
    double reply_per_token; // of the part
    bool is_round;          // the part is of retrieved passages
} Overhead;

// `search` is NULL for an estimate.
static Overhead overhead_of(Search *search, const Spec *spec, Scope *scope, const Op *split) {
    const Task *task = spec->task;
    const Op *ask = ops_find(split->body, OP_GENERATES);
    if (!ask && !(ask = ops_find(spec_graph(spec)->ops, OP_GENERATES)))
        return (Overhead){0};
    gsize start = scope_slice(scope, split->settings).range.from;
    const Problem *empty =
        scope_problem(scope_with_range(scope, split->settings, (Range){start, start}));
    Bindings bindings = {.uncut = empty->text, .part = empty->text};
    Request *request = search ? search_request(search, empty, ask->prompt, &bindings, 1)
                              : prompt_request(empty, ask->prompt, &bindings);
    const Prompt *prompt = &task->prompts.all[ask->prompt];
    double per_byte = prompt->max_tokens ? prompt->tokens_per_byte : task->replies.tokens_per_byte;
    return (Overhead){request,
                      request->max_tokens +
                          (search ? scheduler_thinking_room(search->calls, request) : 0),
                      search && search->sampling.max_tokens ? 0 : per_byte * BYTES_A_TOKEN,
                      scope_name(scope) && graph_has(spec, OP_RETRIEVES)};
}

static guint prompt_tokens(const Overhead *overhead, const Capacity *capacity) {
    guint tokens = capacity->framing;
    for (guint i = 0; overhead->request && i < overhead->request->messages->len; i++) {
        const char *text = request_message(overhead->request, i)->text;
        tokens += TOKENS_A_MESSAGE + tokens_count(&capacity->tokenizer, text, strlen(text));
    }
    return tokens;
}

static guint largest_in_process(const Overhead *overhead) {
    return overhead->is_round ? LARGEST_ROUND : LARGEST_IN_PROCESS;
}

// The reply gets no more than half of what the prompt leaves, and an estimate gets a margin.
static guint room_in(const Capacity *capacity, const Overhead *overhead) {
    if (!capacity->context)
        return LARGEST_PART;
    double left = (double)capacity->context - prompt_tokens(overhead, capacity);
    double room = MAX((left - overhead->reply) / (1 + overhead->reply_per_token), left / 2);
    room = capacity->tokenizer.count ? MIN(room, largest_in_process(overhead))
                                     : MIN(room * 0.9, LARGEST_PART);
    return room < SMALLEST_PART ? 0 : (guint)room;
}

typedef struct {
    const Scope *scope;
    const SplitSettings *split;
    guint size;   // 0 for what fits
    bool is_sure; // the size is not one that only the first part is known to fit
    Overhead overhead;
} Cutting;

// [size, from, to, from, to, ...]. Where nothing fits, one part gets one refusal that says so.
static json_t *cut(const Capacity *capacity, const void *payload) {
    const Cutting *cutting = payload;
    guint size = cutting->size ? cutting->size : room_in(capacity, &cutting->overhead);
    size = size ? size : G_MAXINT;
    guint overlap = cutting->split->cutting.overlap;
    TokenSplit how = {size, cutting->is_sure ? size : size - size / 10,
                      cutting->split->cutting.size == size ? overlap : MIN(overlap, size / 8),
                      capacity->tokenizer};
    g_autoptr(GArray) ranges = scope_cut_by_tokens(cutting->scope, cutting->split, how);
    json_t *numbers = json_pack("[i]", size);
    for (guint i = 0; i < ranges->len; i++) {
        json_array_append_new(numbers,
                              json_integer((json_int_t)g_array_index(ranges, Range, i).from));
        json_array_append_new(numbers,
                              json_integer((json_int_t)g_array_index(ranges, Range, i).to));
    }
    return numbers;
}

static gsize number_at(const json_t *numbers, size_t index) {
    return (gsize)json_integer_value(json_array_get(numbers, index));
}

// A reduce that adds up takes off what was found in each overlap, which both its neighbours have.
static TokenParts parts_from(const json_t *numbers, const Spec *spec, const Cutting *cutting) {
    TokenParts parts = {g_ptr_array_new(), g_ptr_array_new(), (guint)number_at(numbers, 0)};
    bool wants_overlaps = graph_has(spec, OP_ADDS_UP);
    for (size_t i = 1; i < json_array_size(numbers); i += 2) {
        Range range = {number_at(numbers, i), number_at(numbers, i + 1)};
        Range overlap = {range.from, i > 1 ? number_at(numbers, i - 1) : 0};
        if (wants_overlaps && overlap.from < overlap.to) {
            Scope *scope = scope_with_range(cutting->scope, cutting->split, overlap);
            g_ptr_array_add(parts.overlaps, scope);
            g_ptr_array_add(parts.scopes, scope);
        }
        g_ptr_array_add(parts.scopes, scope_with_range(cutting->scope, cutting->split, range));
    }
    return parts;
}

TokenParts token_parts(Search *search, Scope *scope, const Op *split, guint size) {
    const Spec *spec = &search->spec;
    guint given = split_size(split->settings, spec);
    Cutting cutting = {scope, split->settings, size ? size : given,
                       given || spec->can.generator.count_tokens,
                       overhead_of(search, spec, scope, split)};
    g_autoptr(Request) request = cutting.overhead.request;
    Slice slice = scope_slice(scope, split->settings);
    g_autofree char *text = g_compute_checksum_for_string(
        G_CHECKSUM_MD5, slice.text + slice.range.from, (gssize)(slice.range.to - slice.range.from));
    g_autofree char *prompt = request ? request_digest(request, "") : g_strdup("");
    g_autoptr(json_t) question =
        json_pack("[ssIiii]", text, prompt, (json_int_t)slice.range.from, cutting.size,
                  cutting.split->cutting.overlap, cutting.overhead.reply);
    if (slice.passages)
        json_array_append_new(question, json_string(scope_name(scope)));
    g_autoptr(GError) error = NULL;
    const json_t *numbers = scheduler_measure(search->calls, question, cut, &cutting, &error);
    search_note_error(search, error);
    return numbers ? parts_from(numbers, spec, &cutting) : (TokenParts){0};
}

TokenParts token_parts_estimate(const Spec *spec, Scope *scope, const Op *split) {
    Cutting cutting = {scope, split->settings, split_size(split->settings, spec), true,
                       overhead_of(NULL, spec, scope, split)};
    Capacity capacity = {spec->context ? spec->context : DEFAULT_CONTEXT};
    if (!cutting.size && spec->can.generator.count_tokens)
        cutting.size =
            MIN(room_in(&capacity, &cutting.overhead), largest_in_process(&cutting.overhead));
    g_autoptr(json_t) numbers = cut(&capacity, &cutting);
    request_free(cutting.overhead.request);
    return parts_from(numbers, spec, &cutting);
}

void token_parts_clear(TokenParts *parts) {
    g_clear_pointer(&parts->scopes, g_ptr_array_unref);
    g_clear_pointer(&parts->overlaps, g_ptr_array_unref);
}

guint token_size_after_refusal(Search *search, Scope *refused, const Op *split, Overflow said) {
    enum { LARGE = 16384 };
    guint tried = slice_tokens(scope_slice(refused, split->settings));
    Overhead overhead = overhead_of(search, &search->spec, refused, split);
    // Our tokens to one of the service's
    double scale =
        said.prompt ? (double)(tried + prompt_tokens(&overhead, &(Capacity){0})) / said.prompt : 1;
    overhead.reply = (guint)(overhead.reply * scale);
    overhead.reply_per_token *= scale;
    guint size = room_in(&(Capacity){(guint)MIN(said.context * scale, G_MAXINT)}, &overhead);
    request_free(overhead.request);
    if (!said.context || size > tried - tried / 10)
        size = MIN(tried > LARGE ? tried / 4 : tried / 2, LARGEST_PART);
    return size < SMALLEST_PART ? 0 : size;
}
