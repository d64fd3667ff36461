#include "model/local/hidden_states.h"

#include <math.h>

static bool is_next(const TokenNode *node, const Sequence *sequence) {
    return node->token == sequence_token(sequence, node->length - 1) &&
           token_node_serves(node, sequence);
}

// The first of `node` and its later siblings that goes on with the sequence, or NULL.
static const TokenNode *first_match(const TokenNode *node, const Sequence *sequence) {
    while (node && !is_next(node, sequence))
        node = node->next_sibling;
    return node;
}

// Siblings may have the same token, as a last token is evaluated again for its logits. So this is a
// depth-first search.
const TokenNode *hidden_states_find(const TokenTree *tree, const Sequence *sequence) {
    const TokenNode *node = &tree->root;
    while (node->length < sequence->tokens->len) {
        const TokenNode *next = first_match(node->first_child, sequence);
        for (; !next && node->parent; node = node->parent)
            next = first_match(node->next_sibling, sequence);
        if (!next)
            return NULL;
        node = next;
    }
    return node;
}

static const gint16 *state_at(const TokenNode *node, guint depth, gsize width) {
    return node->states + depth_set_size(node->depths & (depth_set_of(depth) - 1)) * width;
}

GBytes *hidden_states_pool(const TokenTree *tree, const Sequence *sequence, const TokenNode *last) {
    gsize width = (gsize)llama_model_n_embd(tree->model->model);
    gsize count = (gsize)depth_set_size(sequence->depths) * POOLING_COUNT * width;
    g_autofree gint16 *all = g_new(gint16, count);
    gint16 *pooled = all;
    for (guint depth = 1; depth < WHOLE_DEPTH; depth++) {
        if (!(sequence->depths & depth_set_of(depth)))
            continue;
        g_autofree double *sums = g_new0(double, width);
        for (const TokenNode *node = last; node->length > sequence->unread; node = node->parent) {
            if (!node->states)
                return NULL;
            const gint16 *state = state_at(node, depth, width);
            for (gsize i = 0; i < width; i++)
                sums[i] += state[i];
        }
        const gint16 *state = state_at(last, depth, width);
        for (gsize i = 0; i < width; i++) {
            pooled[POOLING_LAST * width + i] = state[i];
            pooled[POOLING_MEAN * width + i] =
                (gint16)lrint(sums[i] / (last->length - sequence->unread));
        }
        pooled += POOLING_COUNT * width;
    }
    return g_bytes_new_take(g_steal_pointer(&all), count * sizeof(gint16));
}

WrittenStates *written_states_new(void) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 (GDestroyNotify)g_bytes_unref);
}

static GBytes *key_of(const Sequence *sequence) {
    guint head[] = {sequence->depths, sequence->unread};
    GByteArray *key = g_byte_array_append(g_byte_array_new(), (const guint8 *)head, sizeof head);
    g_byte_array_append(key, (const guint8 *)sequence->tokens->data,
                        sequence->tokens->len * (guint)sizeof(llama_token));
    return g_byte_array_free_to_bytes(key);
}

void written_states_add(WrittenStates *written, const TokenTree *tree, const Sequence *sequence) {
    enum { MOST_KEPT = 1024 }; // those of a reply with no answer are never taken
    const TokenNode *last =
        sequence->depths && sequence->slot >= 0 ? tree->slots[sequence->slot].leaf : NULL;
    GBytes *pooled =
        last && last->length == sequence->tokens->len && last->length > sequence->unread
            ? hidden_states_pool(tree, sequence, last)
            : NULL;
    if (!pooled)
        return;
    if (g_hash_table_size(written) >= MOST_KEPT)
        g_hash_table_remove_all(written);
    g_hash_table_insert(written, key_of(sequence), pooled);
}

GBytes *written_states_take(WrittenStates *written, const Sequence *sequence) {
    g_autoptr(GBytes) key = key_of(sequence);
    GBytes *pooled = g_hash_table_lookup(written, key);
    if (pooled)
        g_bytes_ref(pooled);
    g_hash_table_remove(written, key);
    return pooled;
}

void hidden_states_keep_apart(const TokenTree *tree, GPtrArray *sequences) {
    Sequence *chosen = NULL;
    for (guint i = sequences->len; i-- > 0;) {
        Sequence *sequence = sequences->pdata[i];
        if (!sequence->wants_states)
            continue;
        if (sequence->slot >= 0 || !tree->running)
            chosen = sequence;
        g_ptr_array_remove_index(sequences, i);
    }
    if (chosen) {
        g_ptr_array_set_size(sequences, 0);
        g_ptr_array_add(sequences, chosen);
    }
}
