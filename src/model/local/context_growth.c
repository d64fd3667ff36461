#include "model/local/context_growth.h"

#include "base/log.h"
#include "base/processors.h"
#include "model/local/device_placement.h"
#include "model/local/llama_shim.h"

#include <math.h>

enum {
    KEPT_CONVERSATIONS = 4,
    STEP_TOKENS = 64, // more than a sequence gains in one step, with guesses and a block's closing
    CELL_BLOCK = 256, // libllama rounds a context up to a multiple of this
};

// The size that the cache could have, which is at least the size that it has.
static guint affordable_cells(const LocalModel *model) {
    guint cells = llama_n_ctx(model->context);
    if (!model->may_grow || model->has_crashed)
        return cells;
    double most = cells * free_memory_in_caches(model->context, available_memory()) / 2;
    return MAX((guint)fmin(most, G_MAXINT) / CELL_BLOCK * CELL_BLOCK, cells);
}

void context_update_limit(LocalModel *model) {
    guint trained = (guint)llama_model_n_ctx_train(model->model);
    model->conversation_limit = MAX(MIN(trained, affordable_cells(model)), model->first_context);
}

// How many of the sequence's first tokens the tree has.
static guint cached_length(const TokenTree *tree, const Sequence *sequence) {
    if (sequence->slot >= 0)
        return tree->slots[sequence->slot].leaf->length;
    guint length = 0;
    for (const TokenNode *node = tree->root.first_child; node && length < sequence->tokens->len;) {
        bool matches = node->token == sequence_token(sequence, length);
        length += matches;
        node = matches ? node->first_child : node->next_sibling;
    }
    return length;
}

// The cells that the next batch could ask for with nothing evicted. Sequences that have no slot yet
// mostly share one prompt, and those that do not are counted once their turn comes.
static guint cells_in_demand(const TokenTree *tree, const GPtrArray *sequences) {
    guint running = 0;
    guint waiting = 0;
    for (guint i = 0; i < sequences->len; i++) {
        const Sequence *sequence = sequences->pdata[i];
        guint missing = sequence->tokens->len - cached_length(tree, sequence);
        running += STEP_TOKENS + (sequence->slot >= 0 ? missing : 0);
        waiting = MAX(waiting, sequence->slot >= 0 ? 0 : missing);
    }
    return tree->cells + running + waiting;
}

bool context_grow_if_due(TokenTree *tree, const GPtrArray *sequences) {
    LocalModel *model = tree->model;
    guint longest = 0;
    for (guint i = 0; i < sequences->len; i++) {
        const Sequence *sequence = sequences->pdata[i];
        longest = MAX(longest, sequence->is_conversation ? sequence->tokens->len : 0);
    }
    guint needed = MIN(longest + STEP_TOKENS, model->conversation_limit);
    for (const Slot *slot = tree->slots; slot < tree->slots + tree->slot_count; slot++)
        longest = MAX(longest, slot->is_conversation ? slot->leaf->length : 0);
    if (!model->may_grow || !longest)
        return false;
    guint wanted = MIN(cells_in_demand(tree, sequences), KEPT_CONVERSATIONS * longest);
    wanted = MAX(wanted, needed);
    if (wanted <= tree->capacity)
        return false;

    // Each growth copies the cache, so it leaves room for a while.
    guint cells = MIN(MAX(wanted + wanted / 4, tree->capacity / 2 * 3), affordable_cells(model));
    bool has_grown = cells > tree->capacity && placement_grow(model, cells);
    if (has_grown) {
        token_tree_follow_context(tree);
        LOG("in-process", "grew the context to %u tokens", tree->capacity);
    }
    context_update_limit(model);
    return has_grown;
}
