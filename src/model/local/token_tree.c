#include "model/local/token_tree.h"

#include "base/invariant.h"
#include "base/log.h"
#include "model/local/device_placement.h"

enum {
    HEADROOM = 32,      // cells left for each running sequence before another starts
    REPLY_DISCOUNT = 4, // a prompt is about that much likelier to come again than a reply
};

static guint64 bit(int slot) {
    return (guint64)1 << slot;
}

static llama_seq_id twin_of(int slot) {
    return MOST_SLOTS + slot;
}

static int most_rows(const TokenTree *tree) {
    return (int)MIN(llama_n_batch(tree->model->context), BATCH_TOKENS);
}

void token_tree_follow_context(TokenTree *tree) {
    struct llama_context *context = tree->model->context;
    g_clear_pointer(&tree->batch, llama_batch_ext_free);
    tree->batch = llama_batch_ext_init(context);
    tree->kv_cache = llama_get_memory(context);
    tree->capacity = llama_n_ctx(context);
}

TokenTree *token_tree_new(LocalModel *model) {
    TokenTree *tree = g_new0(TokenTree, 1);
    tree->model = model;
    token_tree_follow_context(tree);
    tree->root.row = -1;
    tree->slot_count = (int)MIN(llama_n_seq_max(model->context), MOST_SLOTS);
    tree->row_limit = most_rows(tree);
    for (int i = 0; i < tree->slot_count; i++)
        tree->slots[i].leaf = &tree->root;
    return tree;
}

// Cuts the slot's path back to that length.
static void trim_slot(TokenTree *tree, int slot, guint length) {
    TokenNode *node = tree->slots[slot].leaf;
    if (node->length <= length && length)
        return;
    while (node->length > length) {
        TokenNode *parent = node->parent;
        node->slots &= ~bit(slot);
        if (!node->slots) {
            TokenNode **link = &parent->first_child;
            while (*link != node)
                link = &(*link)->next_sibling;
            *link = node->next_sibling;
            g_free(node->states);
            g_free(node);
            tree->cells--;
        }
        node = parent;
    }
    tree->slots[slot].leaf = node;
    tree->slots[slot].is_awaited = false;
    llama_memory_seq_rm(tree->kv_cache, slot, length ? (llama_pos)length : -1, -1);
    if (tree->slots[slot].pinned > length) {
        llama_memory_seq_rm(tree->kv_cache, twin_of(slot), (llama_pos)length, -1);
        tree->slots[slot].pinned = length;
    }
}

void token_tree_release(TokenTree *tree, Sequence *sequence, guint kept) {
    if (sequence->slot < 0)
        return;
    Slot *slot = &tree->slots[sequence->slot];
    slot->user = NULL;
    slot->last_used = tree->clock;
    slot->reply_start = sequence->prompt_length;
    tree->running--;
    trim_slot(tree, sequence->slot, tree->model->sharing == SHARE_PREFIXES ? kept : 0);
    sequence->slot = -1;
    sequence->drafted = 0;
}

void token_tree_settle(TokenTree *tree, Sequence *sequence, guint used) {
    if (used < sequence->drafted)
        trim_slot(tree, sequence->slot,
                  tree->slots[sequence->slot].leaf->length - sequence->drafted + used);
    sequence->drafted = 0;
}

// `lengths` has one for each slot; NULL keeps nothing.
static void release_all(TokenTree *tree, const guint *lengths) {
    for (int i = 0; i < tree->slot_count; i++) {
        if (tree->slots[i].user)
            token_tree_release(tree, tree->slots[i].user, lengths ? lengths[i] : 0);
        trim_slot(tree, i, lengths ? lengths[i] : 0);
    }
}

void token_tree_free(TokenTree *tree) {
    release_all(tree, NULL);
    llama_batch_ext_free(tree->batch);
    g_free(tree);
}

static guint kept_reply_length(const Slot *slot) {
    return slot->user ? 0 : slot->leaf->length - MIN(slot->reply_start, slot->leaf->length);
}

bool token_tree_batch_is_full(const TokenTree *tree) {
    return tree->row_count >= tree->row_limit;
}

static guint depth_needed(const Sequence *sequence) {
    return sequence->wants_states ? (guint)g_bit_nth_msf(sequence->depths, -1) : WHOLE_DEPTH;
}

bool token_node_serves(const TokenNode *node, const Sequence *sequence) {
    return node->filled >= depth_needed(sequence) &&
           (node->length <= sequence->unread || !(sequence->depths & ~node->depths));
}

TokenNode *token_node_cached(TokenNode *node) {
    while (node->row >= 0)
        node = node->parent;
    return node;
}

// The tokens that would have to be prefilled again without it.
static double tokens_saved_by(const TokenTree *tree, int slot) {
    const TokenNode *leaf = tree->slots[slot].leaf;
    if (tree->model->sharing == SHARE_CHECKPOINTS)
        return leaf->length - MIN(tree->slots[slot].base, leaf->length);
    double own = 0;
    for (; leaf->slots == bit(slot); leaf = leaf->parent)
        own += leaf->length > tree->slots[slot].reply_start ? 1.0 / REPLY_DISCOUNT : 1;
    return own;
}

// The idle slot that is cheapest to lose: one that saves few tokens, and is long unused. An
// awaited one is worth more than any other.
static int cheapest_idle_slot(const TokenTree *tree, int spared, bool holding_cells) {
    int cheapest = -1;
    double least = 0;
    for (int i = 0; i < tree->slot_count; i++) {
        const Slot *slot = &tree->slots[i];
        if (slot->user || i == spared || (holding_cells && slot->leaf == &tree->root))
            continue;
        double worth = slot->is_awaited
                           ? (double)tree->capacity + (double)slot->last_used
                           : tokens_saved_by(tree, i) / (double)(tree->clock - slot->last_used + 1);
        if (cheapest < 0 || worth < least) {
            cheapest = i;
            least = worth;
        }
    }
    return cheapest;
}

int token_tree_vacate(TokenTree *tree, int spared) {
    int slot = cheapest_idle_slot(tree, spared, false);
    if (slot >= 0)
        trim_slot(tree, slot, 0);
    return slot;
}

static int oldest_kept_reply(const TokenTree *tree) {
    int oldest = -1;
    for (int i = 0; i < tree->slot_count && tree->model->sharing == SHARE_PREFIXES; i++)
        if (kept_reply_length(&tree->slots[i]) &&
            (oldest < 0 || tree->slots[i].last_used < tree->slots[oldest].last_used))
            oldest = i;
    return oldest;
}

// Replies go before any prompt does.
static bool make_room(TokenTree *tree, guint cells) {
    while (tree->cells + cells > tree->capacity) {
        int reply = oldest_kept_reply(tree);
        int slot = reply >= 0 ? reply : cheapest_idle_slot(tree, -1, true);
        if (slot < 0)
            return false;
        trim_slot(tree, slot, reply >= 0 ? tree->slots[slot].reply_start : 0);
    }
    return true;
}

void token_tree_copy_path(TokenTree *tree, int slot, TokenNode *node, int donor) {
    guint cached = token_node_cached(node)->length;
    bool is_whole = tree->model->sharing == SHARE_CHECKPOINTS; // some states take no range
    if (cached)
        llama_memory_seq_cp(tree->kv_cache, donor, slot, 0, is_whole ? -1 : (llama_pos)cached);
    tree->slots[slot].leaf = node;
    for (; node != &tree->root; node = node->parent)
        node->slots |= bit(slot);
}

bool token_tree_occupy(TokenTree *tree, int slot, Sequence *sequence) {
    guint headroom = (guint)tree->running * HEADROOM;
    tree->slots[slot].user = sequence;
    tree->slots[slot].is_conversation = sequence->is_conversation;
    tree->running++;
    sequence->slot = slot;
    if (make_room(tree, sequence->tokens->len - tree->slots[slot].leaf->length + headroom))
        return true;
    token_tree_release(tree, sequence, 0);
    return false;
}

static TokenNode *add_row(TokenTree *tree, TokenNode *parent, Sequence *sequence,
                          llama_token token) {
    if (token_tree_batch_is_full(tree) || !make_room(tree, 1))
        return NULL;
    TokenNode *node = g_new(TokenNode, 1);
    *node = (TokenNode){.token = token,
                        .length = parent->length + 1,
                        .row = tree->row_count,
                        .filled = depth_needed(sequence),
                        .depths = parent->length < sequence->unread ? 0 : sequence->depths,
                        .parent = parent,
                        .next_sibling = parent->first_child};
    tree->cells++;
    sequence->prompt_rows += node->length <= sequence->prompt_length;
    return tree->rows[tree->row_count++] = parent->first_child = node;
}

bool token_tree_extend(TokenTree *tree, Sequence *sequence, llama_token token, TokenNode *shared) {
    Slot *slot = &tree->slots[sequence->slot];
    TokenNode *next = shared ? shared : add_row(tree, slot->leaf, sequence, token);
    if (!next)
        return false;
    next->slots |= bit(sequence->slot);
    slot->leaf = next;
    return true;
}

bool token_tree_want_logits(Sequence *sequence, TokenNode *node) {
    if (node->length != sequence->tokens->len || node->row < 0)
        return false;
    sequence->output = node->row;
    node->wants_logits |= !sequence->wants_states;
    return true;
}

// Gives each slot's twin the cells that the slot has gained, before a batch can overwrite any.
static void pin_cells(TokenTree *tree) {
    guint window = (guint)llama_model_n_swa(tree->model->model);
    if (!window || tree->model->sharing != SHARE_PREFIXES)
        return;
    for (int i = 0; i < tree->slot_count; i++) {
        Slot *slot = &tree->slots[i];
        guint length = token_node_cached(slot->leaf)->length;
        if (length >= window && length > slot->pinned) {
            llama_memory_seq_cp(tree->kv_cache, i, twin_of(i), (llama_pos)slot->pinned, -1);
            slot->pinned = length;
        }
    }
}

static void write_batch(TokenTree *tree) {
    llama_batch_ext_clear(tree->batch);
    for (int row = 0; row < tree->row_count; row++) {
        TokenNode *node = tree->rows[row];
        llama_batch_ext_add_token(tree->batch, __builtin_ctzll(node->slots), node->token);
        for (guint64 others = node->slots; (others &= others - 1);)
            llama_batch_ext_add_seq(tree->batch, row, __builtin_ctzll(others));
        llama_batch_ext_set_pos(tree->batch, row, &(llama_pos){(llama_pos)node->length - 1});
        llama_batch_ext_set_output_logits(tree->batch, row, node->wants_logits);
        node->row = -1;
    }
}

// A pass ends after the deepest layer that any of its rows needs. On a GPU it may have several
// parts, and the later ones would run on what the first left unwritten, so there it goes on, as it
// does where libllama splits the batch.
static void arm_tap(TokenTree *tree) {
    const LocalModel *model = tree->model;
    DepthSet depths = 0;
    guint last_depth = model->uses_gpu || model_is_recurrent(model->model) ? WHOLE_DEPTH : 0;
    for (int row = 0; row < tree->row_count; row++) {
        depths |= tree->rows[row]->depths;
        last_depth = MAX(last_depth, tree->rows[row]->filled);
    }
    if (last_depth < WHOLE_DEPTH)
        LOG("in-process", "ends a pass of %d rows at depth %u", tree->row_count, last_depth);
    layer_tap_arm(model->tap, model->model, depths, last_depth);
}

static void keep_states(TokenTree *tree, int rows) {
    for (int row = 0; row < rows; row++) {
        TokenNode *node = tree->rows[row];
        if (node->depths)
            node->states = layer_tap_states(tree->model->tap, node->depths, row, rows);
    }
}

// libllama may find no room where the count of cells says there is. A smaller batch then fits, and
// the limit grows back as batches succeed.
Decoded token_tree_decode(TokenTree *tree) {
    enum { KV_CACHE_FULL = 1, ABORTED = 2 };
    guint cached[MOST_SLOTS] = {0};
    for (int i = 0; i < tree->slot_count; i++)
        cached[i] = token_node_cached(tree->slots[i].leaf)->length;
    pin_cells(tree);
    write_batch(tree);
    arm_tap(tree);
    int rows = tree->row_count;
    int result = placement_decode(tree->model, tree->batch);
    tree->row_count = 0;
    tree->clock++;
    if (result == 0) {
        keep_states(tree, rows);
        tree->row_limit = MIN(tree->row_limit + 1, most_rows(tree));
        return DECODED;
    }
    release_all(tree, result == ABORTED && tree->model->sharing == SHARE_PREFIXES ? cached : NULL);
    if (result == KV_CACHE_FULL && rows > 1) {
        tree->row_limit = rows / 2;
        return DECODE_AGAIN;
    }
    return result == ABORTED ? DECODE_AGAIN : DECODE_FAILED;
}

static const TokenNode *next_in_order(const TokenNode *node) {
    if (node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}

static void check_node(const TokenTree *tree, const TokenNode *node) {
    guint64 slots = 0;
    for (const TokenNode *child = node->first_child; child; child = child->next_sibling) {
        INVARIANT(child->parent == node && (node->row < 0 || child->row >= 0));
        INVARIANT(child->filled <= node->filled);
        slots |= child->slots;
    }
    for (int slot = 0; slot < tree->slot_count; slot++)
        slots |= (guint64)(tree->slots[slot].leaf == node) << slot;
    INVARIANT(node->slots && node->slots == slots);
    INVARIANT(node->row < 0 || tree->rows[node->row] == node);
}

void token_tree_check(const TokenTree *tree) {
    if (!CHECKED)
        return;
    guint cells = 0;
    for (const TokenNode *node = tree->root.first_child; node; node = next_in_order(node), cells++)
        check_node(tree, node);
    int running = 0;
    for (int slot = 0; slot < tree->slot_count; slot++) {
        const Sequence *user = tree->slots[slot].user;
        INVARIANT(!user || user->slot == slot);
        running += user != NULL;
    }
    INVARIANT(cells == tree->cells && cells <= tree->capacity && running == tree->running);
}
