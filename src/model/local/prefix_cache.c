#include "model/local/prefix_cache.h"

enum {
    MOST_SLOTS = 64, // the bits of Node.slots
    HEADROOM = 32,   // cells left for each running sequence before another starts
};

typedef struct Node Node;
struct Node {
    llama_token token;
    guint length;  // of the path that ends here
    guint64 slots; // whose paths pass through
    int row;       // in the batch being filled, or -1 once evaluated
    Node *parent, *first_child, *next_sibling;
};

typedef struct {
    Node *leaf;   // the root when the slot is empty
    Cursor *user; // NULL when the path is only kept for reuse
    guint64 last_used;
} Slot;

struct PrefixCache {
    const Weights *weights;
    llama_memory_t memory;
    Node root;
    Slot slots[MOST_SLOTS];
    int slot_count, running;
    guint cells, capacity;
    guint64 clock;
    llama_batch batch;
    int batch_limit;
    Node *rows[WEIGHTS_BATCH];
};

static guint64 bit(int slot) {
    return (guint64)1 << slot;
}

PrefixCache *prefix_cache_new(const Weights *weights) {
    PrefixCache *cache = g_new0(PrefixCache, 1);
    cache->weights = weights;
    cache->memory = llama_get_memory(weights->context);
    cache->root.row = -1;
    cache->slot_count = (int)MIN(llama_n_seq_max(weights->context), MOST_SLOTS);
    cache->capacity = llama_n_ctx(weights->context);
    cache->batch_limit = (int)MIN(llama_n_batch(weights->context), WEIGHTS_BATCH);
    cache->batch = llama_batch_init(WEIGHTS_BATCH, 0, cache->slot_count);
    for (int i = 0; i < cache->slot_count; i++)
        cache->slots[i].leaf = &cache->root;
    return cache;
}

// Cuts the slot's path back to that length.
static void trim_slot(PrefixCache *cache, int slot, guint length) {
    Node *node = cache->slots[slot].leaf;
    while (node->length > length) {
        Node *parent = node->parent;
        node->slots &= ~bit(slot);
        if (!node->slots) {
            Node **link = &parent->first_child;
            while (*link != node)
                link = &(*link)->next_sibling;
            *link = node->next_sibling;
            g_free(node);
            cache->cells--;
        }
        node = parent;
    }
    cache->slots[slot].leaf = node;
    llama_memory_seq_rm(cache->memory, slot, length ? (llama_pos)length : -1, -1);
}

static void empty_slot(PrefixCache *cache, int slot) {
    trim_slot(cache, slot, 0);
}

void prefix_cache_release(PrefixCache *cache, Cursor *cursor, guint kept) {
    if (cursor->slot < 0)
        return;
    cache->slots[cursor->slot].user = NULL;
    cache->slots[cursor->slot].last_used = cache->clock;
    cache->running--;
    trim_slot(cache, cursor->slot, cache->weights->shares_prefixes ? kept : 0);
    cursor->slot = -1;
}

static void empty_all(PrefixCache *cache) {
    for (int i = 0; i < cache->slot_count; i++) {
        Cursor *user = cache->slots[i].user;
        if (user)
            prefix_cache_release(cache, user, 0);
        empty_slot(cache, i);
    }
}

void prefix_cache_free(PrefixCache *cache) {
    empty_all(cache);
    llama_batch_free(cache->batch);
    g_free(cache);
}

// The idle slot that is cheapest to lose: few tokens of its own, and long unused.
static int cheapest_idle_slot(const PrefixCache *cache, bool holding_cells) {
    int cheapest = -1;
    double least = 0;
    for (int i = 0; i < cache->slot_count; i++) {
        const Slot *slot = &cache->slots[i];
        if (slot->user || (holding_cells && slot->leaf == &cache->root))
            continue;
        guint own = 0;
        for (const Node *node = slot->leaf; node->slots == bit(i); node = node->parent)
            own++;
        double worth = own / (double)(cache->clock - slot->last_used + 1);
        if (cheapest < 0 || worth < least) {
            cheapest = i;
            least = worth;
        }
    }
    return cheapest;
}

static bool make_room(PrefixCache *cache, guint cells) {
    while (cache->cells + cells > cache->capacity) {
        int slot = cheapest_idle_slot(cache, true);
        if (slot < 0)
            return false;
        empty_slot(cache, slot);
    }
    return true;
}

// The child of `node` that the cursor can use as its next token. Logits are gone once their batch
// is, so a last token can be shared only while it waits in this one.
static Node *shared_child(const PrefixCache *cache, const Node *node, const Cursor *cursor,
                          bool evaluated_too) {
    if (!cache->weights->shares_prefixes || node->length == cursor->tokens->len)
        return NULL;
    evaluated_too = evaluated_too && node->length + 1 < cursor->tokens->len;
    llama_token token = g_array_index(cursor->tokens, llama_token, node->length);
    for (Node *child = node->first_child; child; child = child->next_sibling)
        if (child->token == token && (child->row >= 0 || evaluated_too))
            return child;
    return NULL;
}

static Node *longest_match(PrefixCache *cache, const Cursor *cursor) {
    Node *node = &cache->root;
    for (Node *child; (child = shared_child(cache, node, cursor, true));)
        node = child;
    return node;
}

// Makes the path to `node` the empty slot's own, by copying from a slot that has it.
static void adopt_path(PrefixCache *cache, int slot, Node *node) {
    const Node *evaluated = node;
    while (evaluated->row >= 0)
        evaluated = evaluated->parent;
    if (evaluated != &cache->root) {
        int donor = __builtin_ctzll(evaluated->slots);
        // A sliding-window model may have dropped the start of the donor's path.
        if (llama_memory_seq_pos_min(cache->memory, donor) > 0)
            return;
        llama_memory_seq_cp(cache->memory, donor, slot, 0, (llama_pos)evaluated->length);
    }
    cache->slots[slot].leaf = node;
    for (; node != &cache->root; node = node->parent)
        node->slots |= bit(slot);
}

static bool take_slot(PrefixCache *cache, Cursor *cursor) {
    int slot = cheapest_idle_slot(cache, false);
    if (slot < 0)
        return false;
    empty_slot(cache, slot);
    guint headroom = (guint)cache->running * HEADROOM;
    adopt_path(cache, slot, longest_match(cache, cursor));
    cache->slots[slot].user = cursor;
    cache->running++;
    cursor->slot = slot;
    if (make_room(cache, cursor->tokens->len - cache->slots[slot].leaf->length + headroom))
        return true;
    prefix_cache_release(cache, cursor, 0);
    return false;
}

static Node *add_to_batch(PrefixCache *cache, Node *parent, llama_token token) {
    if (cache->batch.n_tokens == cache->batch_limit || !make_room(cache, 1))
        return NULL;
    int row = cache->batch.n_tokens++;
    Node *node = g_new(Node, 1);
    *node = (Node){.token = token,
                   .length = parent->length + 1,
                   .row = row,
                   .parent = parent,
                   .next_sibling = parent->first_child};
    parent->first_child = node;
    cache->cells++;
    cache->rows[row] = node;
    cache->batch.logits[row] = false;
    return node;
}

static void want_logits(PrefixCache *cache, Cursor *cursor, const Node *node) {
    if (node->length == cursor->tokens->len && node->row >= 0) {
        cursor->output = node->row;
        cache->batch.logits[node->row] = true;
    }
}

guint prefix_cache_place(PrefixCache *cache, Cursor *cursor) {
    cursor->output = -1;
    if (cursor->slot < 0) {
        const Node *match = longest_match(cache, cursor);
        bool whole = match->length == cursor->tokens->len;
        if (whole && !cursor->will_grow) {
            want_logits(cache, cursor, match);
            return 0;
        }
        if ((!whole && cache->batch.n_tokens == cache->batch_limit) || !take_slot(cache, cursor))
            return 0;
    }
    int rows_before = cache->batch.n_tokens;
    Slot *slot = &cache->slots[cursor->slot];
    while (slot->leaf->length < cursor->tokens->len) {
        Node *next = shared_child(cache, slot->leaf, cursor, false);
        if (!next)
            next = add_to_batch(cache, slot->leaf,
                                g_array_index(cursor->tokens, llama_token, slot->leaf->length));
        if (!next)
            break;
        next->slots |= bit(cursor->slot);
        slot->leaf = next;
    }
    want_logits(cache, cursor, slot->leaf);
    return (guint)(cache->batch.n_tokens - rows_before);
}

bool prefix_cache_batch_is_empty(const PrefixCache *cache) {
    return cache->batch.n_tokens == 0;
}

Decoded prefix_cache_decode(PrefixCache *cache) {
    llama_batch *batch = &cache->batch;
    for (int row = 0; row < batch->n_tokens; row++) {
        Node *node = cache->rows[row];
        batch->token[row] = node->token;
        batch->pos[row] = (llama_pos)node->length - 1;
        batch->n_seq_id[row] = 0;
        for (guint64 slots = node->slots; slots; slots &= slots - 1)
            batch->seq_id[row][batch->n_seq_id[row]++] = __builtin_ctzll(slots);
        node->row = -1;
    }
    enum { MEMORY_FULL = 1, ABORTED = 2 };
    int result = llama_decode(cache->weights->context, *batch);
    batch->n_tokens = 0;
    cache->clock++;
    if (result == 0)
        return DECODED;
    empty_all(cache);
    if (result == MEMORY_FULL && cache->batch_limit > 1) {
        cache->batch_limit /= 2;
        return DECODE_AGAIN;
    }
    return result == ABORTED ? DECODE_AGAIN : DECODE_FAILED;
}
