#include "model/local/prefix_cache.h"

static TokenNode *find_child(const TokenNode *node, const Sequence *sequence, llama_token token,
                             bool cached_too) {
    for (TokenNode *child = node->first_child; child; child = child->next_sibling)
        if (child->token == token && (child->row >= 0 || cached_too) &&
            token_node_serves(child, sequence))
            return child;
    return NULL;
}

// The child of `node` that the sequence can use as its next token. Logits are gone once their batch
// is, so a last token can be shared only while it waits in this one.
static TokenNode *shared_child(const TokenTree *tree, const TokenNode *node,
                               const Sequence *sequence, bool cached_too) {
    if (tree->model->sharing == SHARE_NOTHING || node->length == sequence->tokens->len)
        return NULL;
    return find_child(node, sequence, sequence_token(sequence, node->length),
                      cached_too && node->length + 1 < sequence->tokens->len);
}

static TokenNode *longest_match(TokenTree *tree, const Sequence *sequence) {
    TokenNode *node = &tree->root;
    for (TokenNode *child; (child = shared_child(tree, node, sequence, true));)
        node = child;
    return node;
}

static bool take_slot(TokenTree *tree, Sequence *sequence) {
    int slot = token_tree_vacate(tree, -1);
    if (slot < 0)
        return false;
    TokenNode *match = longest_match(tree, sequence);
    guint64 holders = token_node_cached(match)->slots;
    token_tree_copy_path(tree, slot, match, holders ? __builtin_ctzll(holders) : -1);
    return token_tree_occupy(tree, slot, sequence);
}

static void place(TokenTree *tree, Sequence *sequence) {
    if (sequence->slot < 0) {
        TokenNode *match = longest_match(tree, sequence);
        bool whole = match->length == sequence->tokens->len;
        if (whole && !sequence->will_grow) {
            token_tree_want_logits(sequence, match);
            return;
        }
        if ((!whole && token_tree_batch_is_full(tree)) || !take_slot(tree, sequence))
            return;
    }
    const Slot *slot = &tree->slots[sequence->slot];
    while (slot->leaf->length < sequence->tokens->len &&
           token_tree_extend(tree, sequence, sequence_token(sequence, slot->leaf->length),
                             shared_child(tree, slot->leaf, sequence, false)))
        continue;
    token_tree_want_logits(sequence, slot->leaf);
}

void prefix_cache_fill(TokenTree *tree, const GPtrArray *sequences) {
    for (guint i = 0; i < sequences->len; i++)
        place(tree, sequences->pdata[i]);
}

void prefix_cache_draft(TokenTree *tree, Sequence *sequence, const llama_token *tokens,
                        guint count) {
    const Slot *slot = &tree->slots[sequence->slot];
    for (guint i = 0;
         i < count && token_tree_extend(tree, sequence, tokens[i],
                                        find_child(slot->leaf, sequence, tokens[i], false));
         i++) {
        slot->leaf->wants_logits = true;
        sequence->draft_outputs[sequence->drafted++] = slot->leaf->row;
    }
}
