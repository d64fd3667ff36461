#include "model/local/checkpoints.h"

enum {
    LEAST_SAVED = 8,  // tokens; fewer are cheaper to prefill again than to pause for
    KEPT_IDLE = 4,    // slots that running sequences leave to checkpoints
    MOST_AWAITED = 8, // so that finished conversations do not hold every slot
};

static bool is_on_path(const TokenNode *node, const Sequence *sequence) {
    if (node->length > sequence->tokens->len)
        return false;
    while (node->length && node->token == sequence_token(sequence, node->length - 1) &&
           token_node_serves(node, sequence))
        node = node->parent;
    return !node->length;
}

// The slot whose state the sequence can go on from, with the least left to prefill; or -1.
static int nearest_state(const TokenTree *tree, const Sequence *sequence, guint *length) {
    int nearest = -1;
    *length = 0;
    for (int i = 0; i < tree->slot_count; i++) {
        const TokenNode *state = token_node_cached(tree->slots[i].leaf);
        if (state->length > *length && state->length < sequence->tokens->len &&
            is_on_path(state, sequence)) {
            nearest = i;
            *length = state->length;
        }
    }
    return nearest;
}

static bool next_turn_starts_at(const Sequence *sequence, guint length) {
    return length == sequence->next_turn[0] || length == sequence->next_turn[1];
}

// Of the checkpoints on a conversation's path, only those that its next turn needs stay awaited.
static void pass_checkpoints(TokenTree *tree, const Sequence *sequence) {
    for (Slot *slot = tree->slots; slot < tree->slots + tree->slot_count; slot++) {
        if (!slot->is_awaited || !is_on_path(slot->leaf, sequence))
            continue;
        slot->is_awaited = next_turn_starts_at(sequence, slot->leaf->length);
        slot->last_used = tree->clock;
    }
}

static void limit_awaited(TokenTree *tree) {
    Slot *oldest = NULL;
    int count = 0;
    for (Slot *slot = tree->slots; slot < tree->slots + tree->slot_count; slot++) {
        count += slot->is_awaited;
        if (slot->is_awaited && (!oldest || slot->last_used < oldest->last_used))
            oldest = slot;
    }
    if (oldest && count > MOST_AWAITED)
        oldest->is_awaited = false;
}

// 0 when nobody needs one before the sequence's end.
static guint next_pause(const Slot *slot, const GPtrArray *sequences) {
    const Sequence *sequence = slot->user;
    guint done = slot->leaf->length;
    guint pause = G_MAXUINT;
    const guint places[] = {sequence->reusable[0], sequence->reusable[1], sequence->next_turn[0],
                            sequence->next_turn[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (places[i] > done && places[i] >= LEAST_SAVED)
            pause = MIN(pause, places[i]);
    for (guint i = 0; i < sequences->len; i++) {
        const Sequence *other = sequences->pdata[i];
        guint common = other->slot < 0 ? tokens_in_common(sequence->tokens, other->tokens) : 0;
        if (common > done && common >= slot->base + LEAST_SAVED && common < other->tokens->len)
            pause = MIN(pause, common);
    }
    return pause <= sequence->tokens->len ? pause : 0;
}

static void advance(TokenTree *tree, Sequence *sequence, const GPtrArray *sequences) {
    Slot *slot = &tree->slots[sequence->slot];
    slot->pause = next_pause(slot, sequences);
    guint end = slot->pause ? slot->pause : sequence->tokens->len;
    while (slot->leaf->length < end &&
           token_tree_extend(tree, sequence, sequence_token(sequence, slot->leaf->length), NULL))
        continue;
    token_tree_want_logits(sequence, slot->leaf);
}

// Whether a running sequence gives the sequence its logits, now or later, or will leave a
// checkpoint that is further on than `nearest`.
static bool follows_another(const TokenTree *tree, Sequence *sequence, guint nearest) {
    bool waits = false;
    for (const Slot *slot = tree->slots; slot < tree->slots + tree->slot_count; slot++) {
        guint common = slot->user ? tokens_in_common(slot->user->tokens, sequence->tokens) : 0;
        TokenNode *node = slot->leaf;
        if (common == sequence->tokens->len) {
            while (node->length > common)
                node = node->parent;
            if (token_tree_want_logits(sequence, node))
                return true;
            waits |= node->length < common;
        }
        waits |= slot->user && slot->pause > nearest && slot->pause <= common &&
                 slot->pause < sequence->tokens->len;
    }
    return waits;
}

static void start(TokenTree *tree, Sequence *sequence, const GPtrArray *sequences) {
    guint length = 0;
    int donor = nearest_state(tree, sequence, &length);
    if (donor >= 0)
        tree->slots[donor].last_used = tree->clock;
    if (follows_another(tree, sequence, length) || token_tree_batch_is_full(tree) ||
        tree->running >= tree->slot_count - KEPT_IDLE)
        return;
    int slot = token_tree_vacate(tree, donor);
    if (donor >= 0)
        token_tree_copy_path(tree, slot, token_node_cached(tree->slots[donor].leaf), donor);
    tree->slots[slot].base = length;
    if (sequence->is_conversation)
        pass_checkpoints(tree, sequence);
    if (token_tree_occupy(tree, slot, sequence))
        advance(tree, sequence, sequences);
}

void checkpoints_fill(TokenTree *tree, const GPtrArray *sequences) {
    for (guint i = 0; i < sequences->len; i++)
        if (((Sequence *)sequences->pdata[i])->slot >= 0)
            advance(tree, sequences->pdata[i], sequences);
    for (guint i = 0; i < sequences->len; i++)
        if (((Sequence *)sequences->pdata[i])->slot < 0)
            start(tree, sequences->pdata[i], sequences);
}

void checkpoints_save(TokenTree *tree) {
    for (int i = 0; i < tree->slot_count; i++) {
        Slot *slot = &tree->slots[i];
        if (!slot->user || !slot->pause || slot->leaf->length != slot->pause)
            continue;
        int copy = token_tree_vacate(tree, -1);
        token_tree_copy_path(tree, copy, slot->leaf, i);
        tree->slots[copy].base = slot->base;
        tree->slots[copy].last_used = tree->clock;
        tree->slots[copy].is_conversation = slot->is_conversation;
        tree->slots[copy].is_awaited = next_turn_starts_at(slot->user, slot->pause);
        limit_awaited(tree);
        slot->base = slot->pause;
    }
}
